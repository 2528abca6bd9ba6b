package lang

import "sync"

// A Memo computes each key's value once, even when several workers ask at the same time.
// The zero Memo is ready to use.
type Memo[K comparable, V any] struct {
	values sync.Map
}

// Get returns the value of the first call with this key.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValues(compute))
	}
	return once.(func() (V, error))()
}

// Forget makes the next Get of the key compute it again.
func (m *Memo[K, V]) Forget(key K) { m.values.Delete(key) }

// Value is Get, for a computation that cannot fail.
func (m *Memo[K, V]) Value(key K, compute func() V) V {
	value, _ := m.Get(key, func() (V, error) { return compute(), nil })
	return value
}
