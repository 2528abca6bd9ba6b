package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"
)

func (r *Repo) newHash() hash.Hash {
	if r.format == "sha256" {
		return sha256.New()
	}
	return sha1.New()
}

// BlobID returns the id of a blob with the given content.
func (r *Repo) BlobID(size int64, content io.Reader) (string, error) {
	h := r.newHash()
	fmt.Fprintf(h, "blob %d\x00", size)
	_, err := io.Copy(h, content)
	return hex.EncodeToString(h.Sum(nil)), err
}

// TreeID returns the id of the tree that holds the entries, and sorts them. It stores no object.
func (r *Repo) TreeID(entries []Entry) string {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return hex.EncodeToString(r.treeID(entries, 0))
}

// treeID hashes entries whose first skip bytes name their folder.
// The order of whole paths is also git's order in a tree.
func (r *Repo) treeID(entries []Entry, skip int) []byte {
	var body []byte
	for len(entries) > 0 {
		first, n := entries[0], 1
		name, _, nested := strings.Cut(first.Path[skip:], "/")
		if nested {
			prefix := first.Path[:skip+len(name)+1]
			for n < len(entries) && strings.HasPrefix(entries[n].Path, prefix) {
				n++
			}
			body = append(appendName(body, folder, name), r.treeID(entries[:n], len(prefix))...)
		} else {
			body = appendID(appendName(body, first.Mode, name), first.ID)
		}
		entries = entries[n:]
	}
	h := r.newHash()
	fmt.Fprintf(h, "tree %d\x00%s", len(body), body)
	return h.Sum(nil)
}

func appendName(body []byte, mode Mode, name string) []byte {
	body = append(strconv.AppendUint(body, uint64(mode), 8), ' ')
	return append(append(body, name...), 0)
}

func appendID(body []byte, id string) []byte {
	body, _ = hex.AppendDecode(body, []byte(id)) // Ids come from git or from BlobID, so they are hexadecimal.
	return body
}
