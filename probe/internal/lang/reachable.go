package lang

// Reachable returns some nodes of a graph and all that they lead to, directly or not: each once, the nearest first.
func Reachable[T comparable](start []T, next func(T) []T) (all []T) {
	seen := map[T]bool{}
	add := func(nodes []T) {
		for _, node := range nodes {
			if !seen[node] {
				seen[node] = true
				all = append(all, node)
			}
		}
	}
	add(start)
	for i := 0; i < len(all); i++ {
		add(next(all[i]))
	}
	return all
}
