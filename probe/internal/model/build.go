package model

import "slices"

// These methods are for the language that makes a node. Each returns the node.

// Add gives the node those of the kids that are not nil.
func (n *Node) Add(kids ...*Node) *Node {
	n.Kids = slices.DeleteFunc(append(n.Kids, kids...), func(kid *Node) bool { return kid == nil })
	return n
}

// As gives the node, which may be nil, its role.
func (n *Node) As(role Role) *Node {
	if n != nil {
		n.Role = role
	}
	return n
}

// With adds facts.
func (n *Node) With(facts ...Fact) *Node {
	n.Facts = append(n.Facts, facts...)
	return n
}

// WithIf adds a fact if it holds.
func (n *Node) WithIf(holds bool, fact Fact) *Node {
	if holds {
		n.With(fact)
	}
	return n
}
