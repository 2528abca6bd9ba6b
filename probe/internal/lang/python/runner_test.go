package python

import (
	"testing"

	"github.com/guardprobe/guardprobe/testdata/memtree"
)

const (
	manage    = "from django.core import management"
	caseClass = "class A(TestCase):\n    def test_a(self): pass"
)

func TestTheRunnerAndItsFolderAreFoundFromTheFiles(t *testing.T) {
	for _, c := range []struct {
		others memtree.Tree
		test   string
		want   string
	}{
		{memtree.Tree{}, caseClass, "unittest in ."},
		{memtree.Tree{}, "def test_a(): pass", "pytest in ."},
		{memtree.Tree{}, "class TestA:\n    def test_a(self): pass", "pytest in ."},
		{memtree.Tree{"web/manage.py": manage, "setup.py": ""}, caseClass, "django in web"},
		{memtree.Tree{"web/manage.py": "import flask"}, caseClass, "unittest in ."},
		{memtree.Tree{"web/manage.py": manage}, "import pytest\n" + caseClass, "pytest in web"},
		{memtree.Tree{"web/manage.py": manage, "pytest.ini": ""}, caseClass, "pytest in ."},
		{memtree.Tree{"web/manage.py": manage, "conftest.py": ""}, caseClass, "pytest in ."},
	} {
		c.others["web/app/tests.py"] = c.test
		l := readLayout(c.others)
		dir := l.home("web/app/tests.py")
		if got := string(l.written(dir)) + " in " + dir; got != c.want {
			t.Errorf("%v: got %s, want %s", c.others, got, c.want)
		}
	}
}

func TestABaseClassOfTestsIsTestCodeOnlyInADjangoProject(t *testing.T) {
	const base = "class Base(TestCase): pass"
	l := readLayout(memtree.Tree{
		"web/manage.py":       manage,
		"web/base.py":         base,
		"web/testimonials.py": "class Testimonial(Model): pass",
		"library/base.py":     base,
	})
	for file, want := range map[string]bool{"web/base.py": true, "web/testimonials.py": false, "library/base.py": false} {
		if l.namedAsTest(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}
