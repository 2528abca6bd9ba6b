// Package lang is the contract between the core and the languages. A language reports facts: outlines, mutants and
// the events of runs. It decides nothing.
//
// # What a language implements
//
// A new language needs no change to the core.
//
//   - [Language] gives run, list and fix --test. Its events have a case for each test and row, the real exit code, and
//     the names that an error misses.
//   - [Frontend] gives fix, review and --since. model/node.go lists the kinds, roles and facts of an outline. Syntax
//     that has no kind there keeps its children, and a fact that is left out only costs a finding.
//   - [Reverter] gives gut, --hunks and fixes with new API. Its code goes into a folder under inject, on the shared
//     plan in inject/internal/plan.
//   - [Tracer] settles the controls own-code and reached for a test that stays green.
//   - [Auditor] gives audit, and all of review. [Matchers] makes the claim on each assertion from a table, [Splice]
//     adds the calls that report on points, and package warm keeps a process between runs.
//   - [Itemizer] gives audit --reuse.
//   - [Checker], [Snapshotter], [RowFinder] and [FileReverter] are for the languages to which they apply.
package lang
