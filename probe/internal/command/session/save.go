package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
)

// A Proof is a test and a defect that it was seen to catch.
type Proof struct {
	Name, Test string
	Defect     guardfile.Defect // How to declare it. The zero Defect asks for a patch file.
	Diff       string
}

// Save adds those of some proofs to the guard file that it lacks. tried is how many guards they were taken from.
func (s *Session) Save(proofs []Proof, tried int) error {
	var guards []guardfile.Guard
	patches := map[string]string{}
	for _, proof := range proofs {
		defect := proof.Defect
		if defect.Kind == "" {
			defect = guardfile.Defect{Kind: "patch", File: fmt.Sprintf("guards/%.4x.patch", sha256.Sum256([]byte(proof.Diff)))}
		}
		known := slices.Concat(s.Settings.Guards, guards)
		if slices.ContainsFunc(known, func(g guardfile.Guard) bool { return g.Test == proof.Test && declares(g, defect) }) {
			continue
		}
		if defect.Kind == "patch" {
			patches[defect.File] = proof.Diff
		}
		guard := guardfile.Guard{Name: freeName(known, proof.Name), Test: proof.Test, Defects: []guardfile.Defect{defect}}
		guards = append(guards, guard)
	}
	if len(guards) == 0 {
		s.Report.Note("There was no new proof to save.")
		return nil
	}
	if err := s.addGuards(guards, patches); err != nil {
		return fmt.Errorf("cannot save the proof: %w", err)
	}
	beside := ""
	if len(patches) > 0 {
		beside = " with guards/"
	}
	s.Report.Note("Saved %d of %d guards to %s. Commit it%s, and `guardprobe run` repeats the proof.",
		len(guards), tried, s.GuardFileName(), beside)
	return nil
}

func declares(guard guardfile.Guard, defect guardfile.Defect) bool {
	return slices.ContainsFunc(guard.Defects, func(other guardfile.Defect) bool {
		other.Line = defect.Line
		return other == defect
	})
}

func freeName(known []guardfile.Guard, wanted string) string {
	name := wanted
	for n := 2; slices.ContainsFunc(known, func(g guardfile.Guard) bool { return g.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// addGuards puts the patches down first, so that the guard file never names one that is missing.
func (s *Session) addGuards(guards []guardfile.Guard, patches map[string]string) error {
	existing, err := os.ReadFile(s.GuardFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	updated, err := guardfile.AddGuards(existing, guards)
	if err != nil {
		return err
	}
	for patch, diff := range patches {
		if err := WriteFile(filepath.Join(s.Repo.Root, patch), []byte(diff)); err != nil {
			return err
		}
	}
	return WriteFile(s.GuardFile, updated)
}
