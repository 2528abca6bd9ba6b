package lang

import "github.com/guardprobe/guardprobe/probe/internal/model"

// FindOperands puts the nodes of the tree in place of a claim's operands, which a parser in another process
// can send only as spans.
func FindOperands(file *model.File, claimer *model.Node) {
	for i, span := range claimer.Claim.Operands {
		span.File = file
		claimer.Holds(func(n *model.Node) bool {
			fits := span.End > 0 && n.Start == span.Start && n.End == span.End
			if fits {
				claimer.Claim.Operands[i] = n
			}
			return fits
		})
	}
}
