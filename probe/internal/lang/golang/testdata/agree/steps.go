// Package steps has one site of each form that the switch knows.
package steps

var limit = uint8(8)

// Doublings counts how often n can be doubled below the limit.
func Doublings(n uint8) (count int) {
	for n < limit {
		if next := n << 1; next != 0 {
			n = next
		}
		count++
	}
	return
}
