package guardfile

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

type nodeKind int

const (
	nothing nodeKind = iota // No value was typed.
	scalar
	list
	mapping
)

func (k nodeKind) String() string {
	return [...]string{"nothing", "text", "a list", "a mapping"}[k]
}

// A node is a YAML value with its aliases and merge keys resolved, and its scalars as they were typed.
type node struct {
	position
	kind    nodeKind
	text    string
	null    bool // The text is one of YAML's spellings of null.
	flow    bool // The list or mapping is written in brackets.
	items   []*node
	entries []entry
	size    int // Roughly the bytes that it takes with its aliases written out.
}

type entry struct {
	key, value *node
}

// nodeCost is what a node counts towards maxExpanded beside its text.
const nodeCost = 16

// get returns the value of a mapping's key, or nil.
func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.entries, func(e entry) bool { return e.key.text == key }); i >= 0 {
		return n.entries[i].value
	}
	return nil
}

func (n *node) empty() bool {
	return n.kind == nothing || n.null
}

type anchor struct {
	name  *node
	value *node
	used  bool
}

type resolver struct {
	byName map[string]*anchor
	all    []*anchor
}

func resolve(body ast.Node) (*node, error) {
	r := resolver{byName: map[string]*anchor{}}
	root, err := r.node(body)
	if err != nil {
		return nil, err
	}
	for _, a := range r.all {
		// In "find: &x == y", YAML would take the first word away.
		if !a.used && a.value.kind <= scalar {
			return nil, a.name.errorf("YAML reads &%s as an anchor, and no alias uses it; %s", a.name.text, quoteIt)
		}
	}
	return root, nil
}

func (r *resolver) node(from ast.Node) (*node, error) {
	if from == nil {
		return &node{position: top}, nil
	}
	t := from.GetToken()
	n := &node{position: positionOf(t), kind: scalar, text: typed(t)}
	var err error
	switch from := from.(type) {
	case *ast.AnchorNode:
		return r.define(n, from)
	case *ast.AliasNode:
		return r.alias(n, from.Value.GetToken().Value)
	case *ast.SequenceNode:
		n.kind, n.text, n.flow = list, "", from.IsFlowStyle
		err = r.fillList(n, from.Values)
	case *ast.MappingNode:
		n.kind, n.text, n.flow = mapping, "", from.IsFlowStyle
		err = r.fillMapping(n, from.Values...)
	case *ast.MappingValueNode:
		n.kind, n.text = mapping, ""
		err = r.fillMapping(n, from)
	case *ast.LiteralNode:
		n.text = showBlanks.Replace(from.Value.Value)
		if n.text == "" {
			err = n.errorf("YAML reads %s as the start of a block of text, and none follows; %s", t.Value, quoteIt)
		}
	case *ast.NullNode:
		n.null = true
		if t.Type == token.ImplicitNullType {
			n.kind, n.text = nothing, ""
		}
	}
	n.size += nodeCost + len(n.text)
	if err == nil && n.size > maxExpanded {
		err = n.errorf("the aliases here expand to more than %d MiB; use fewer of them", maxExpanded>>20)
	}
	return n, err
}

func (r *resolver) define(name *node, from *ast.AnchorNode) (*node, error) {
	name.text = from.Name.GetToken().Value
	value, err := r.node(from.Value)
	a := &anchor{name: name, value: value}
	r.byName[name.text], r.all = a, append(r.all, a)
	return value, err
}

// alias returns the anchored value, placed where the alias is.
func (r *resolver) alias(at *node, name string) (*node, error) {
	a, ok := r.byName[name]
	if !ok {
		return nil, at.errorf("YAML reads *%s as an alias, and no anchor &%s is complete above it; %s", name, name, quoteIt)
	}
	a.used = true
	n := *a.value
	n.position = at.position
	return &n, nil
}

func (r *resolver) fillList(n *node, values []ast.Node) error {
	for _, value := range values {
		item, err := r.node(value)
		if err != nil {
			return err
		}
		n.items, n.size = append(n.items, item), n.size+item.size
	}
	return nil
}

func (r *resolver) fillMapping(n *node, pairs ...*ast.MappingValueNode) error {
	seen := map[string]*node{}
	var merged []*node
	for i, pair := range pairs {
		key, err := r.node(pair.Key)
		if err != nil {
			return err
		}
		value, err := r.node(pair.Value)
		if err != nil {
			return err
		}
		if i == 0 && !n.flow {
			n.position = key.position
		}
		if first := seen[key.text]; first != nil {
			return key.errorf("the key %q is also on line %d; keep one of them", key.text, first.line)
		}
		seen[key.text] = key
		n.size += key.size + value.size
		switch {
		case !pair.Key.IsMergeKey():
			n.entries = append(n.entries, entry{key, value})
		case value.kind == list:
			merged = value.items
		default:
			merged = []*node{value}
		}
	}
	if n.size > maxExpanded {
		return nil // The caller refuses it, so the work of merging is spared.
	}
	return n.merge(merged, seen)
}

// merge adds the entries of other mappings. A mapping's own keys win, and then the earlier mapping's.
func (n *node) merge(others []*node, seen map[string]*node) error {
	for _, other := range others {
		if other.kind != mapping {
			return other.errorf("<< merges mappings, but this is %s; give it an alias of a mapping", other.kind)
		}
		for _, e := range other.entries {
			if seen[e.key.text] == nil {
				seen[e.key.text], n.entries = e.key, append(n.entries, e)
			}
		}
	}
	if len(n.entries) > maxKeys {
		return n.errorf("a mapping has more than %d keys; remove some", maxKeys)
	}
	return nil
}
