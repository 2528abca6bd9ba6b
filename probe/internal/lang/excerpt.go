package lang

// excerptHalf is how much of the start, and of the end, of a test's output is kept.
const excerptHalf = 16 << 10

// An Excerpt keeps the start and the end of output of any length. The zero Excerpt is empty.
type Excerpt struct {
	head, tail []byte
	cut        bool
}

// Add appends output.
func (e *Excerpt) Add(p []byte) {
	n := min(len(p), excerptHalf-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*excerptHalf {
		e.tail, e.cut = append(e.tail[:0], e.tail[len(e.tail)-excerptHalf:]...), true
	}
}

func (e *Excerpt) String() string {
	if e.cut {
		return string(e.head) + "\n[output cut]\n" + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}
