package langtest

// library is the guarded code of the hazards of strength.
var library = spelling{
	"go": `import (
	"errors"
	"os"
	"strconv"
)

func Titles(shelf string) []string { return []string{shelf + "1", shelf + "2"} }

func Overdue(days int) (late []int) {
	if days > 30 {
		late = append(late, days)
	}
	return late
}

func IsOpen(hour int) bool { return hour > 8 }

func Slip(name, pin string) string { return "lent to " + name }

func Lend(member string, days int) (int, error) {
	if member == "" {
		return 0, errors.New("no member")
	}
	if days > 30 {
		return 0, errors.New("too long")
	}
	return days + 1, nil
}

var ink [3]int

func Paint(text string) string {
	ink[0] = ink[1]*2 + 1
	ink[1] = ink[2]*3 + 2
	ink[2] = ink[0]*4 + 3
	for i := range ink {
		if ink[i] > 1 && ink[i] < 900 {
			ink[i] = ink[i]*5 + 4
		}
		if ink[i] != 7 || i > 0 {
			ink[i] = ink[i]*6 - 5
		}
	}
	return text
}

func Shelve(rows []int) error {
	for _, row := range rows {
		if row == 0 {
			return errors.New("no row")
		}
	}
	if len(rows) < 2 {
		return errors.New("too few")
	}
	return nil
}

func Motto() string { return "read on" }

func Close(shelves int) int { return 2 - shelves }

func Renew(why string) error {
	if why == "" {
		return errors.New("refused")
	}
	return errors.New("refused: " + why)
}

func Reserve(title string) error {
	if title == "" {
		return errors.New("no title")
	}
	letters := len(title)
	if letters < 2 {
		return errors.New("too short")
	}
	return nil
}

func Fine(cents string, till bool) (int, error) {
	if cents == "" {
		return 0, errors.New("no amount")
	}
	if err := unlock(till, cents); err != nil {
		return 0, err
	}
	amount, err := strconv.Atoi(cents)
	if err != nil {
		return 0, err
	}
	return amount, nil
}

func unlock(till bool, cents string) error {
	if !till {
		return errors.New("no till for " + cents)
	}
	return nil
}

func Enrol(name string, age int) error {
	if err := named(name, age); err != nil {
		return err
	}
	if age < 6 {
		return &tooYoung{}
	}
	if len(name) < 2 {
		return errors.New("too short")
	}
	return nil
}

type tooYoung struct{}

func (*tooYoung) Error() string { return "too young" }

func named(name string, age int) error {
	if name == "" {
		return errors.New("no name")
	}
	return nil
}

func Pay(cents string) (int, error) {
	if cents == "" {
		return 0, errors.New("no amount")
	}
	digits := cents + ""
	return strconv.Atoi(digits)
}

type Desk struct{ Clerk string }

func NewDesk(clerk string) *Desk { return &Desk{Clerk: "clerk " + clerk} }

func Save(file string) (string, error) {
	note := "saved"
	if file != "" {
		note += " " + file
	}
	return note, os.WriteFile(file, []byte("12"), 0o644)
}

func Queue(name string) []string { return []string{name, name}[:0] }

func Borrow(title string) error {
	if err := known(title); err != nil {
		return err
	}
	if len(title) < 2 {
		return errors.New("too short")
	}
	return nil
}

func known(title string) error {
	found := false
	if title != "" {
		found = true
	}
	if !found {
		return errors.New("unknown")
	}
	return nil
}

type Sign struct{ Title, Hint string }

func Notice() *Sign { return &Sign{Title: "closed", Hint: "come back"} }

func Stock(shelf string) int { return counted(shelf) }

func counted(shelf string) int { return count(sorted(unique(trimmed(listed(shelf))))) }

func listed(shelf string) string { return shelf + "," + shelf }

func trimmed(text string) string { return text[1:] }

func unique(text string) string { return text + "." }

func sorted(text string) string { return "<" + text }

func count(text string) int { return len(text) + 1 }

var returned []string

func Return(title string) { returned = append(returned, title) }
`,
	"python": `def titles(shelf):
    return [shelf + "1", shelf + "2"]


def overdue(days):
    if days > 30:
        return [days]
    return []


def is_open(hour):
    return hour > 8


def slip(name, pin):
    return "lent to " + name


def lend(member, days):
    if member == "":
        raise ValueError("no member")
    if days > 30:
        raise ValueError("too long")
    return days + 1


ink = [0, 0, 0]


def paint(text):
    ink[0] = ink[1] * 2 + 1
    ink[1] = ink[2] * 3 + 2
    ink[2] = ink[0] * 4 + 3
    ink[0] = ink[1] * 5 + 4
    return text


def shelve(rows):
    for row in rows:
        if row == 0:
            raise ValueError("no row")
    if len(rows) < 2:
        raise ValueError("too few")


def motto():
    return "read on"


def close(shelves):
    return 2 - shelves


def renew(why):
    if why == "":
        raise ValueError("refused")
    raise ValueError("refused: " + why)


def reserve(title):
    if title == "":
        raise ValueError("no title")
    letters = len(title)
    if letters < 2:
        raise ValueError("too short")


def fine(cents, till):
    if cents == "":
        raise ValueError("no amount")
    unlock(till, cents)
    amount = int(cents)
    return amount


def unlock(till, cents):
    if not till:
        raise ValueError("no till for " + cents)


def enrol(name, age):
    named(name, age)
    if age < 6:
        raise ValueError("too young")
    if len(name) < 2:
        raise ValueError("too short")


CHECKS = {"name": lambda name: named(name, 9)}


def named(name, age):
    if name == "":
        raise ValueError("no name")


def pay(cents):
    if cents == "":
        raise ValueError("no amount")
    digits = cents + ""
    return int(digits)


class Desk:
    def __init__(self, clerk):
        self.clerk = "clerk " + clerk


def queue(name):
    return [name, name][:0]


def borrow(title):
    known(title)
    if len(title) < 2:
        raise ValueError("too short")


def known(title):
    found = False
    if title != "":
        found = True
    if not found:
        raise ValueError("unknown")


def notice():
    return {"title": "closed", "hint": "come back"}


def stock(shelf):
    return counted(shelf)


def counted(shelf):
    return count(ordered(unique(trimmed(listed(shelf)))))


def listed(shelf):
    return shelf + "," + shelf


def trimmed(text):
    return text[1:]


def unique(text):
    return text + "."


def ordered(text):
    return "<" + text


def count(text):
    return len(text) + 1


returned = []


def give_back(title):
    returned.append(title)
`,
	"js": `export function titles(shelf) {
  return [shelf + '1', shelf + '2'];
}

export function overdue(days) {
  if (days > 30) {
    return [days];
  }
  return [];
}

export function is_open(hour) {
  return hour > 8;
}

export function slip(name, pin) {
  return 'lent to ' + name;
}

export function lend(member, days) {
  if (member === '') {
    throw new Error('no member');
  }
  if (days > 30) {
    throw new Error('too long');
  }
  return days + 1;
}

const ink = [0, 0, 0];

export function paint(text) {
  ink[0] = ink[1] * 2 + 1;
  ink[1] = ink[2] * 3 + 2;
  ink[2] = ink[0] * 4 + 3;
  ink[0] = ink[1] * 5 + 4;
  return text;
}

export function shelve(rows) {
  for (const row of rows) {
    if (row === 0) {
      throw new Error('no row');
    }
  }
  if (rows.length < 2) {
    throw new Error('too few');
  }
}

export function motto() {
  return 'read on';
}

export function close(shelves) {
  return 2 - shelves;
}

export function renew(why) {
  if (why === '') {
    throw new Error('refused');
  }
  throw new Error('refused: ' + why);
}

export function reserve(title) {
  if (title === '') {
    throw new Error('no title');
  }
  const letters = title.length;
  if (letters < 2) {
    throw new Error('too short');
  }
}

export function fine(cents, till) {
  if (cents === '') {
    throw new Error('no amount');
  }
  unlock(till, cents);
  const amount = JSON.parse(cents);
  return amount;
}

function unlock(till, cents) {
  if (!till) {
    throw new Error('no till for ' + cents);
  }
}

export function enrol(name, age) {
  named(name, age);
  if (age < 6) {
    throw new Error('too young');
  }
  if (name.length < 2) {
    throw new Error('too short');
  }
}

function named(name, age) {
  if (name === '') {
    throw new Error('no name');
  }
}

export function pay(cents) {
  if (cents === '') {
    throw new Error('no amount');
  }
  const digits = cents + '';
  return JSON.parse(digits);
}

export class Desk {
  constructor(clerk) {
    this.clerk = 'clerk ' + clerk;
  }
}

export function queue(name) {
  return [name, name].slice(0, 0);
}

export function borrow(title) {
  known(title);
  if (title.length < 2) {
    throw new Error('too short');
  }
}

function known(title) {
  let found = false;
  if (title !== '') {
    found = true;
  }
  if (!found) {
    throw new Error('unknown');
  }
}

export function notice() {
  return { title: 'closed', hint: 'come back' };
}

export function stock(shelf) {
  return counted(shelf);
}

function counted(shelf) {
  return count(sorted(unique(trimmed(listed(shelf)))));
}

function listed(shelf) {
  return shelf + ',' + shelf;
}

function trimmed(text) {
  return text.slice(1);
}

function unique(text) {
  return text + '.';
}

function sorted(text) {
  return '<' + text;
}

function count(text) {
  return text.length + 1;
}

const returned = [];

export function give_back(title) {
  returned.push(title);
}
`,
}

const libraryNames = "Desk, borrow, close, enrol, fine, give_back, is_open, lend, motto, notice, overdue, paint, pay, " +
	"queue, renew, reserve, shelve, slip, stock, titles"
