package session

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// familyOf returns a test with its members, and whether those are all that it runs.
func familyOf(project *trial.Project, head model.Test) (family outline.Family, isAll bool) {
	family.Head = head
	if divider, ok := project.Owner(head.File).(lang.Divider); ok && head.Holder == "" {
		family.Members, isAll = divider.Members(head)
	}
	return family, isAll
}

// Members returns those of a test in the base and in the subject, if the change does nothing else to it. The change
// must have read both forms.
func (c *Change) Members(old, now model.Test) (before, after []model.Test) {
	was, _ := familyOf(c.Before, old)
	is, _ := familyOf(c.Now, now)
	reading := c.Reading(now.File)
	if len(is.Members) == 0 || reading == nil || !reading.OnlyInMembers(was, is) {
		return nil, nil
	}
	return was.Members, is.Members
}

// Narrowed returns some touched tests, and in the place of one that is touched only in some members, those.
func (c *Change) Narrowed(ctx context.Context, tests []model.Test) (narrowed []model.Test, err error) {
	for _, test := range tests {
		members, err := c.touchedMembers(ctx, test)
		if err != nil {
			return nil, err
		}
		if len(members) == 0 {
			members = []model.Test{test}
		}
		narrowed = append(narrowed, members...)
	}
	return narrowed, nil
}

func (c *Change) touchedMembers(ctx context.Context, test model.Test) ([]model.Test, error) {
	family, isAll := familyOf(c.Now, test)
	if len(family.Members) == 0 || c.Reading(test.File) == nil {
		return nil, nil
	}
	var old []model.Test
	if language := c.Before.Owner(test.File); language != nil {
		listed, err := c.Before.Tests(ctx, language)
		if err != nil {
			return nil, err
		}
		old = lang.Where(listed, func(other model.Test) bool { return other.ID() == test.ID() })
	}
	if len(old) == 0 && isAll {
		return family.Members, nil
	}
	if len(old) == 0 {
		return nil, nil
	}
	if err := c.Read(ctx, old, nil); err != nil {
		return nil, err
	}
	_, members := c.Members(old[0], test)
	return outline.Chosen(c.Reading(test.File).Touched(members)), nil
}
