package langtest

import (
	_ "embed"

	"golang.org/x/tools/txtar"
)

//go:embed testdata/library.txtar
var libraryArchive []byte

// library is the guarded code of the hazards of strength.
var library = readLibrary()

func readLibrary() spelling {
	code := spelling{}
	for _, file := range txtar.Parse(libraryArchive).Files {
		code[file.Name] = string(file.Data)
	}
	return code
}

const libraryNames = "Desk, address, announce, borrow, card, close, enrol, fine, give_back, is_open, later, lend, " +
	"motto, notice, notify, overdue, paint, pay, queue, renew, reserve, shelve, slip, status, stock, titles"
