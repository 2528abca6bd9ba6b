package langtest

// shop is the guarded code of the audit's hazards.
var shop = spelling{
	"go": `func Double(n int) int { return n * 2 }

func Find(key string) *int {
	if key == "" {
		return nil
	}
	return new(int)
}

var taken []int

// Ticket gives the same number for the same n.
func Ticket(n int) int {
	if len(taken) == 0 {
		taken = append(taken, n)
	}
	return len(taken) + n
}

func Rename(name *string) {
	if name == nil {
		return
	}
	*name = "new"
}

func Greet(name string) string { return "Hello, " + name }

func Tax(price float64) float64 { return price / 4 }

type Box struct{ Things []int }

func Pack(things []int) Box { return Box{things} }
`,
	"python": `def double(n):
    return n * 2


def find(key):
    if key == "":
        return None
    return {"price": 0}


taken = []


def ticket(n):
    if len(taken) == 0:
        taken.append(n)
    return len(taken) + n


def rename(thing):
    if thing is None:
        return
    thing.name = "new"


def greet(name):
    return "Hello, " + name


def tax(price):
    return price / 4


def demand(n):
    if n < 0:
        raise ValueError("negative")


def pack(things):
    return __import__("types").SimpleNamespace(things=things)
`,
	"js": `export function double(n) {
  return n * 2;
}

export function find(key) {
  if (key === '') {
    return null;
  }
  return { price: 0 };
}

const taken = [];

export function ticket(n) {
  if (taken.length === 0) {
    taken.push(n);
  }
  return taken.length + n;
}

export function rename(thing) {
  if (thing === null) {
    return;
  }
  thing.name = 'new';
}

export function greet(name) {
  return 'Hello, ' + name;
}

export function tax(price) {
  return price / 4;
}

export function demand(n) {
  if (n < 0) {
    throw new RangeError('negative');
  }
}

export function pack(things) {
  return { things };
}
`,
}
