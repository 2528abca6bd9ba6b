package lang

import (
	"cmp"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Site is a point as it is sent to a process that changes syntax trees while it loads them.
type Site struct {
	ID         int
	Kind       model.PointKind
	Start, End int    // The bytes to wrap: the expression of a value, and else the whole statement.
	From, To   int    // The lines at which any error is the test's own failure. They are zero if there are none.
	Raises     string // The class of error that the test raises there, if it does.
	OnObject   bool   // As for the point.
}

// Sites returns the sites of some points by file. A gate has none, since a [LineTrace] shows it.
func Sites(points []*model.Point) map[string][]Site {
	sites := map[string][]Site{}
	for _, point := range points {
		n, wrapped := point.Node, point.Node
		if point.Kind == model.GatePoint {
			continue
		}
		if point.Kind != model.ValuePoint {
			wrapped = n.Statement()
		}
		site := Site{ID: point.ID, Kind: point.Kind, Start: wrapped.Start, End: wrapped.End, OnObject: point.OnObject}
		if point.Kind == model.RaisePoint {
			site.Raises = cmp.Or(n.Kids[0].Called(), n.Kids[0].Text)
		}
		if point.Kind == model.RaisePoint || point.Tentative {
			site.From, site.To = n.Line, n.EndLine
		}
		sites[n.File.Path] = append(sites[n.File.Path], site)
	}
	return sites
}
