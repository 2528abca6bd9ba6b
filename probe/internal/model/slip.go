package model

// A Slip is a suspected mistake in a test's writing that lets wrong results pass, and what runs must show of it.
type Slip struct {
	Place
	Rule, Detail, Cure string

	Gate    *Point                // The clean run must come here.
	Late    bool                  // It must do so only after the test has given way to other code.
	Follows *Point                // If set, no guarded code may run on the way from here.
	InCode  func([]byte) bool     // If set, it must hold for the texts in the guarded files that the test runs or reads.
	Near    string                // If set, no guarded code may have this name, and what ran must call its like.
	Values  []*Point              // These must be steady on clean code,
	Stands  func([]Sighting) bool // and be as this wants them.
	MayVary bool                  // They need not be steady after all.
	Changes []*Point              // If there are any, the test must pass while a defect changes one of them.
	ByLogic bool                  // That must be a mistake in the code's logic, and more clean runs must rule out chance.
}
