package plan

import "slices"

// A Pair is one declaration at the base and in the subject. A new one has no Old, and a removed one no Now.
type Pair struct{ Old, Now *Decl }

// Decl returns the latest form.
func (p *Pair) Decl() *Decl {
	if p.Now != nil {
		return p.Now
	}
	return p.Old
}

// Changed reports whether it has both forms, and they differ in more than comments, layout and place.
func (p *Pair) Changed() bool { return p.Old != nil && p.Now != nil && p.Old.Digest != p.Now.Digest }

// Reshaped reports whether its signature changed.
func (p *Pair) Reshaped() bool {
	return p.Old != nil && p.Now != nil && !p.Now.Signature.same(p.Old.Signature)
}

// Extended reports whether a function only gained parameters that its old callers may leave out.
// Undoing it puts the old body under the new signature, which serves old and new callers alike.
func (p *Pair) Extended() bool {
	return p.Reshaped() && p.Now.Signature.serves(p.Old.Signature) && p.Now.Body.End > 0 && p.Old.Body.End > 0
}

// likenesses tell apart the declarations that share a key, the closest likeness first.
var likenesses = []func(*Decl) string{
	func(d *Decl) string { return d.File.Path + d.Digest },
	func(d *Decl) string {
		if len(d.Names) == 0 {
			return d.Digest // It may have moved to another file, among others of its kind.
		}
		return d.File.Path
	},
	func(d *Decl) string { return d.Digest },
	func(d *Decl) string { return d.File.Path },
	func(d *Decl) string { return d.File.Variant },
	func(*Decl) string { return "" },
}

// match pairs by key within a scope. The subject's declarations come first, and then the removed ones.
func match(old, now []*Decl) []*Pair {
	pairs := make([]*Pair, len(now))
	for i, d := range now {
		pairs[i] = &Pair{Now: d}
	}
	taken := map[*Decl]bool{}
	for _, likeness := range likenesses {
		key := func(d *Decl) [3]string { return [3]string{d.File.Scope, d.Key, likeness(d)} }
		free := map[[3]string][]*Decl{}
		for _, d := range old {
			if !taken[d] {
				free[key(d)] = append(free[key(d)], d)
			}
		}
		for _, p := range pairs {
			if k := key(p.Now); p.Old == nil && len(free[k]) > 0 {
				p.Old, free[k] = free[k][0], free[k][1:]
				taken[p.Old] = true
			}
		}
	}
	for _, d := range old {
		if !taken[d] {
			pairs = append(pairs, &Pair{Old: d})
		}
	}
	return pairs
}

// regrouped reports whether a removed declaration's names live on in others, as when "a, b" was split in two.
func (c *Change) regrouped(p *Pair) bool {
	return p.Now == nil && slices.ContainsFunc(p.Old.Binds, func(name string) bool {
		return c.Binds(p.Old.File.Scope, name)
	})
}

// owner returns what had a declaration as a member at the base, or nil if that is not in a changed file.
func (c *Change) owner(old *Decl) *Pair {
	for _, p := range c.Pairs {
		if old.Owner != "" && p.Old != nil && p.Old.Key == old.Owner && p.Old.File.Scope == old.File.Scope {
			return p
		}
	}
	return nil
}

// needed returns the removed declarations that come back: those that words name, those that unnamed picks,
// and all that they name in turn, which it adds to words. A member comes back only to an owner that is there.
func (c *Change) needed(words Words, unnamed, barred func(*Pair) bool) []*Pair {
	var back []*Pair
	for grown := true; grown; {
		grown = false
		for _, p := range c.Pairs {
			if p.Now != nil || slices.Contains(back, p) || !words.Any(p.Old.Names) && !unnamed(p) {
				continue
			}
			owner := c.owner(p.Old)
			orphan := owner != nil && owner.Now == nil && !slices.Contains(back, owner)
			if !orphan && !barred(p) && !c.regrouped(p) {
				back = append(back, p)
				words.Add(p.Old.Words...)
				grown = true
			}
		}
	}
	return back
}
