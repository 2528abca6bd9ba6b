package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Twin returns the files of a new git folder that has this repository's history and references, HEAD at commit
// (on branch, unless that is empty) and the given index. It borrows the objects, and stores new ones itself.
func (r *Repo) Twin(commit, branch string, index []Entry) (map[string][]byte, error) {
	config, err := r.twinConfig()
	if err != nil {
		return nil, err
	}
	refs, err := r.refs()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		"HEAD":                    []byte(commit + "\n"),
		"config":                  config,
		"index":                   r.encodeIndex(index),
		"objects/info/alternates": []byte(r.Objects() + "\n"),
		"packed-refs":             []byte(refs),
	}
	if branch != "" {
		files["HEAD"] = []byte("ref: refs/heads/" + branch + "\n")
		if commit != "" {
			files["refs/heads/"+branch] = []byte(commit + "\n")
		}
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if data, err := os.ReadFile(filepath.Join(r.common, name)); err == nil {
			files[name] = data
		}
	}
	return files, nil
}

// Objects returns the folder that a twin borrows its objects from.
func (r *Repo) Objects() string { return filepath.Join(r.common, "objects") }

// Stores reports whether git has an object with the content of a regular file.
func (r *Repo) Stores(ctx context.Context, name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return false
	}
	id, _ := r.BlobID(int64(len(data)), bytes.NewReader(data))
	cmd := r.command(ctx, "cat-file", "-e", id)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	return cmd.Run() == nil
}

// login matches the user and password in a URL. Some CI systems clone with a token there.
var login = regexp.MustCompile(`(?i)^(https?://)[^/]*@`)

// keptSetting matches the settings that decide how files are read and compared, who commits, and where the remotes and
// the objects of a partial clone are. Those that may hold a secret are not among them.
var keptSetting = regexp.MustCompile(`^(core\.(autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks|whitespace|` +
	`quotepath|abbrev)|user\.(name|email)|(filter|diff|status|log)\..+|remote\..+\.(url|promisor|partialclonefilter))$`)

// twinConfig keeps those settings. Hooks are off, URLs have no login, and nothing can be pushed.
func (r *Repo) twinConfig() ([]byte, error) {
	config, err := r.config()
	if err != nil {
		return nil, err
	}
	text := "[core]\nrepositoryformatversion = 0\n"
	if r.format != "sha1" {
		text = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + r.format + "\n"
	}
	text += "[core]\nbare = false\nfsmonitor =\nhooksPath = " + os.DevNull + "\n[gc]\nauto = 0\n[maintenance]\n" +
		"auto = false\n"
	out := []byte(text)
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if !keptSetting.MatchString(key) {
			continue
		}
		first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
		section, name, value := key[:first], key[last+1:], config[key]
		if first < last {
			section += " " + quote(key[first+1:last])
		}
		if name == "url" {
			value = login.ReplaceAllString(value, "$1")
			out = fmt.Appendf(out, "[%s]\npushurl = %s\n", section, os.DevNull)
		}
		out = fmt.Appendf(out, "[%s]\n%s = %s\n", section, name, quote(value))
	}
	return out, nil
}

// encodeIndex writes version 3 of the index format. The entries have no times or sizes, so git compares by content.
// go-git's encoder knows only SHA-1.
func (r *Repo) encodeIndex(entries []Entry) []byte {
	const extended, skipWorktree, longName = 0x4000, 0x4000, 0xfff
	var zeros [24]byte
	out := append(make([]byte, 0, 64+104*len(entries)), "DIRC\x00\x00\x00\x03"...)
	out = binary.BigEndian.AppendUint32(out, uint32(len(entries)))
	for _, entry := range entries {
		start := len(out)
		out = binary.BigEndian.AppendUint32(append(out, zeros[:]...), uint32(entry.Mode))
		out = appendID(append(out, zeros[:12]...), entry.ID)
		flags := uint16(min(len(entry.Path), longName))
		if entry.Sparse {
			out = binary.BigEndian.AppendUint16(out, flags|extended)
			flags = skipWorktree
		}
		out = append(binary.BigEndian.AppendUint16(out, flags), entry.Path...)
		out = append(out, zeros[:8-(len(out)-start)%8]...)
	}
	h := r.newHash()
	h.Write(out)
	return h.Sum(out)
}
