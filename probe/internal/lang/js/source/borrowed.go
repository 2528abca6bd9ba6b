package source

import (
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

// A listing is what a file shows of its tests, without a look at any other.
type listing struct {
	titled.File
	Borrowed []borrowing
	Lent     []loan
}

// A loan is a test that a function declares wherever it is called.
type loan struct {
	Name string // The function's.
	Test titled.Test
}

// A borrowing is the call of an imported function, which may declare tests.
type borrowing struct {
	Module, Name string
	At           titled.Test // The lines of the call, and the titles around it.
}

// take returns a test of the file lender as the call declares it.
func (b borrowing) take(test titled.Test, lender string) *titled.Test {
	taken := b.At
	taken.Lender, taken.Offset = lender, test.Offset
	taken.Name = strings.TrimPrefix(b.At.Name+titled.Separator+test.Name, titled.Separator)
	taken.Titles = slices.Concat(b.At.Titles, test.Titles)
	taken.Titles[len(b.At.Titles)].Loose = false
	return &taken
}

func (x *Index) list(ctx context.Context, parser js.Parser, files []string) (listings []*listing, err error) {
	var sources []declaringSource
	for _, file := range files {
		source, err := x.declaringSource(ctx, parser, file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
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
			lender := x.Resolve(files[i], borrowed.Module)
			loans, err := x.loans(ctx, parser, lender)
			if err != nil {
				return nil, err
			}
			for _, lent := range lang.Where(loans, func(l loan) bool { return l.Name == borrowed.Name }) {
				own.Tests = append(own.Tests, borrowed.take(lent.Test, lender))
			}
		}
	}
	return read, nil
}

// loans returns the tests that a file's functions declare for their callers.
func (x *Index) loans(ctx context.Context, parser js.Parser, file string) ([]loan, error) {
	if !js.IsCode(file) || !testCall.MatchString(lang.Content(x.tree, file)) {
		return nil, nil
	}
	return x.lent.Get(file, func() ([]loan, error) {
		listings, err := x.list(ctx, parser, []string{file})
		if err != nil || listings[0] == nil {
			return nil, err
		}
		return listings[0].Lent, nil
	})
}
