package source

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

// A listing is what a file shows of its tests, without a look at any other.
type listing struct {
	titled.File
	Borrowed []borrowing
	Lent     []string // The functions that declare tests wherever they are called.
}

// A borrowing is the call of an imported function in a group. If that declares tests, Test stands for them.
type borrowing struct {
	Module, Name string
	Test         *titled.Test
}

func (x *Index) list(ctx context.Context, parser js.Parser, files []string) (listings []*listing, err error) {
	var sources []js.Source
	for _, file := range files {
		sources = append(sources, js.NewSource(file, []byte(lang.Content(x.tree, file))))
	}
	if len(sources) > 0 {
		err = parser.Run(ctx, testsScript+"const main = eachSource(listTests);", sources, &listings)
	}
	return listings, err
}

// readWithBorrowed returns the tests of some files, with those that a function of another file declares for them.
func (x *Index) readWithBorrowed(ctx context.Context, parser js.Parser, files []string) ([]*titled.File, error) {
	listings, err := x.list(ctx, parser, files)
	if err != nil {
		return nil, err
	}
	read := make([]*titled.File, len(listings))
	for i, own := range listings {
		if own == nil {
			continue
		}
		read[i] = &own.File
		for _, borrowed := range own.Borrowed {
			lends, err := x.lends(ctx, parser, x.Resolve(files[i], borrowed.Module), borrowed.Name)
			if err != nil {
				return nil, err
			}
			isListed := slices.ContainsFunc(own.Tests, func(test *titled.Test) bool { return test.Name == borrowed.Test.Name })
			if lends && !isListed {
				own.Tests = append(own.Tests, borrowed.Test)
			}
		}
	}
	return read, nil
}

// lends reports whether a function of a file declares tests.
func (x *Index) lends(ctx context.Context, parser js.Parser, file, function string) (bool, error) {
	if !js.IsCode(file) || !testCall.MatchString(lang.Content(x.tree, file)) {
		return false, nil
	}
	lent, err := x.lent.Get(file, func() ([]string, error) {
		listings, err := x.list(ctx, parser, []string{file})
		if err != nil || listings[0] == nil {
			return nil, err
		}
		return listings[0].Lent, nil
	})
	return slices.Contains(lent, function), err
}
