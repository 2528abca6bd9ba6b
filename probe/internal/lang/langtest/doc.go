// Package langtest holds the tables of hazards that every language must pass. A fault that is met in one language
// gets a row here, with its form in each.
package langtest
