// Package receipt writes and reads a review's outcome as an in-toto statement, signed in a DSSE envelope.
// The statement's subject is the tree, as a gitTree digest. For agreed tests in a folder, the tree is a SHA-256 digest
// of its files.
package receipt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/guardprobe/guardprobe/report"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	payloadType   = "application/vnd.in-toto+json"
	predicateType = "https://github.com/guardprobe/guardprobe/review/v1"
)

// A Predicate is what a receipt says about the tree that it names.
type Predicate struct {
	Passed     bool          `json:"passed"`
	Exit       int           `json:"exit"`
	Subject    report.Tree   `json:"subject"`
	Base       *report.Tree  `json:"base"`
	Acceptance *report.Tree  `json:"acceptance,omitempty"`
	Approvals  []string      `json:"approvals"`
	Known      []string      `json:"known,omitempty"` // The findings that a baseline excused.
	Sandboxed  bool          `json:"sandboxed"`
	Runners    []report.Tool `json:"runners"`
	Producer   report.Tool   `json:"producer"`
}

type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     Predicate  `json:"predicate"`
}

type resource struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// Write returns a report's statement. With a key it is in a signed envelope.
func Write(ctx context.Context, r *report.Report, key *Key) ([]byte, error) {
	predicate := Predicate{
		Passed: r.Exit == report.ExitVerified, Exit: r.Exit, Subject: r.Subject, Base: r.Base, Acceptance: r.Acceptance,
		Approvals: append([]string{}, r.Approvals...), Sandboxed: r.Sandboxed, Runners: r.Runners, Producer: r.Producer,
	}
	for _, finding := range r.Findings {
		if finding.Known {
			predicate.Known = append(predicate.Known, finding.ID)
		}
	}
	// The commit is left out of the digest, since a verifier matches on any one entry and the tree is what was measured.
	subject := resource{Name: "_", Digest: map[string]string{"gitTree": r.Subject.Tree}}
	payload, err := json.MarshalIndent(statement{statementType, []resource{subject}, predicateType, predicate}, "", "  ")
	if err != nil || key == nil {
		return append(payload, '\n'), err
	}
	signer, err := dsse.NewEnvelopeSigner(key)
	if err != nil {
		return nil, err
	}
	envelope, err := signer.SignPayload(ctx, payloadType, payload)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(envelope)
	return append(data, '\n'), err
}

// Read returns what a receipt says, if the key signed it. Nothing of the payload is parsed before that is known.
func Read(ctx context.Context, data []byte, key *Key) (*Predicate, error) {
	var envelope dsse.Envelope
	if err := json.Unmarshal(data, &envelope); err != nil || len(envelope.Signatures) == 0 {
		return nil, errors.New("it is not a signed receipt; write one with `guardprobe review --receipt FILE --sign-key KEY`")
	}
	verifier, err := dsse.NewEnvelopeVerifier(key)
	if err != nil {
		return nil, err
	}
	if _, err := verifier.Verify(ctx, &envelope); err != nil {
		return nil, errors.New("its signature is not by this key, or it was changed after signing")
	}
	var s statement
	payload, err := envelope.DecodeB64Payload()
	if err != nil || envelope.PayloadType != payloadType || json.Unmarshal(payload, &s) != nil || s.Type != statementType {
		return nil, errors.New("what the key signed is not an in-toto statement")
	}
	if s.PredicateType != predicateType {
		return nil, fmt.Errorf("it is a statement of type %q, not a review that this guardprobe can read", s.PredicateType)
	}
	if len(s.Subject) != 1 || s.Subject[0].Digest["gitTree"] != s.Predicate.Subject.Tree || s.Predicate.Base == nil {
		return nil, errors.New("it does not name exactly one tree and its base")
	}
	return &s.Predicate, nil
}
