package lang

import "context"

// An Itemizer knows all that its tests are built from, and its audits report each test's model.Trace.Inputs. Only then
// can a result be kept for a later audit.
type Itemizer interface {
	// Ingredients returns those of each of some groups of tests. It leaves out a group for which it cannot tell all.
	Ingredients(ctx context.Context, c *Copy, groups []string) (map[string]Ingredients, error)
}

// Ingredients are all that a group of tests is built from.
type Ingredients struct {
	Files []string // Of the repository, sorted.
	Rest  string   // It changes when a tool, a setting of one or a dependency does.
}
