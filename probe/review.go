package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/review"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"

	"github.com/guardprobe/guardprobe/probe/internal/receipt"
	"github.com/guardprobe/guardprobe/report"
)

// ReviewOptions are the settings of Review.
type ReviewOptions struct {
	Options
	Rev        string   // The subject. Empty is the working tree if it has uncommitted work, else HEAD.
	Base       string   // The base is the merge base with this. Empty is the CI's target branch, else the default branch.
	Acceptance string   // A revision, or a folder outside the checkout, with agreed tests.
	Approve    []string // The ids of findings that a person accepts.
	Receipt    string   // The file to write a receipt to.
	SignKey    string   // A PEM file with the Ed25519 key that signs the receipt.
	AllowWrite []string // Folders outside the copy that tests may write to under a generated defect.

	Budget time.Duration // Stop after this long, and say what is left. Zero is no limit.
}

// Review checks a change before merge: do its tests prove anything, and did it redefine success?
func Review(ctx context.Context, opts ReviewOptions) (r *report.Report, err error) {
	var key *receipt.Key
	if opts.SignKey != "" {
		if opts.Receipt == "" {
			return nil, errors.New("--sign-key signs a receipt; name its file with --receipt")
		}
		key, err = receipt.PrivateKey(opts.SignKey)
		if err != nil {
			return nil, err
		}
		opts.secrets = []string{opts.SignKey}
	}
	opts.approvals = opts.Approve
	r, err = opts.measure(ctx, "review", func(s *session.Session) error {
		if err := s.AllowWrite(opts.AllowWrite); err != nil {
			return err
		}
		return review.Run(ctx, s, review.Options{
			Rev: opts.Rev, Base: opts.Base, Acceptance: opts.Acceptance, Budget: opts.Budget,
		})
	})
	if err != nil || opts.Receipt == "" {
		return r, err
	}
	data, err := receipt.Write(ctx, r, key)
	if err == nil {
		err = session.WriteFile(opts.Receipt, data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the receipt: %w", err)
	}
	return r, nil
}

// VerifyOptions are the settings of Verify.
type VerifyOptions struct {
	Dir        string // Any folder of the repository. Empty is the current one.
	Receipt    string // The receipt's file.
	Key        string // A PEM file with the Ed25519 public key.
	Rev        string // The tree that it must name. Empty is chosen as Review chooses it.
	Base       string // If set, the receipt's base must be the merge base with this.
	Acceptance string // If set, the receipt's agreed tests must be those of this revision or folder.
}

// A Verification is what a receipt says, and whether it holds. If the signature is bad, only Problem is set.
type Verification struct {
	Problem    string // Why the receipt does not hold. Empty if it does.
	Subject    report.Tree
	Base       *report.Tree
	Acceptance *report.Tree
	Approvals  []string
	Known      []string // The findings that a baseline excused.
	Sandboxed  bool
}

// Verify checks that a receipt has a good signature, a passing outcome, and exactly the tree in question.
func Verify(ctx context.Context, opts VerifyOptions) (v Verification, err error) {
	key, err := receipt.PublicKey(opts.Key)
	if err != nil {
		return v, err
	}
	data, err := os.ReadFile(opts.Receipt)
	if err != nil {
		return Verification{Problem: fmt.Sprintf("it cannot be read (%v)", err)}, nil
	}
	said, err := receipt.Read(ctx, data, key)
	if err != nil {
		return Verification{Problem: err.Error()}, nil
	}
	s, err := Options{Dir: opts.Dir}.open(ctx, "review")
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	v = Verification{
		Subject:    said.Subject,
		Base:       said.Base,
		Acceptance: said.Acceptance,
		Approvals:  said.Approvals,
		Known:      said.Known,
		Sandboxed:  said.Sandboxed,
	}
	v.Problem, err = mismatch(ctx, s, said, opts)
	return v, err
}

func mismatch(ctx context.Context, s *session.Session, said *receipt.Predicate, opts VerifyOptions) (string, error) {
	subject, name, err := s.Subject(ctx, opts.Rev)
	switch {
	case err != nil:
		return "", err
	case !said.Passed:
		return fmt.Sprintf("the review did not pass (exit %d)", said.Exit), nil
	case subject.Tree != said.Subject.Tree:
		return fmt.Sprintf("it is for tree %.12s, and %s has tree %.12s", said.Subject.Tree, name, subject.Tree), nil
	}
	if opts.Base != "" {
		base, err := s.Repo.MergeBase(ctx, subject, opts.Base)
		if err != nil {
			return "", err
		} else if base.Commit != said.Base.Commit {
			return fmt.Sprintf(
				"its base is %.12s, and the merge base with %s is %.12s",
				said.Base.Commit,
				opts.Base,
				base.Commit,
			), nil
		}
	}
	if opts.Acceptance != "" {
		_, agreed, err := review.Agreed(ctx, s, opts.Acceptance)
		if err != nil {
			return "", err
		} else if said.Acceptance == nil || said.Acceptance.Tree != agreed.Tree {
			return "the review did not run the agreed tests of " + opts.Acceptance, nil
		}
	}
	return "", nil
}
