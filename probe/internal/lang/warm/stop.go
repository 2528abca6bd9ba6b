package warm

// Stop ends the slot's server, if it has one, so that the next Open starts another.
func (s *Slot) Stop() { s.server.Stop() }
