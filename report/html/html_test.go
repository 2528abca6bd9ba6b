package html

import (
	"testing"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/sample"
)

func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	testAudit(b)
	testAddress(b)
	testSearch(b)
	testCode(b)
	testCommands(b)
	b.run("the policy refuses markup from a string", func() {
		b.open(sample.Audit())
		b.call("Log.disable", object{})
		b.expect(`(() => { try { document.body.innerHTML = "<p>" } catch (e) { return e.name } })()`, "TypeError")
	})
}

const heavy = `"#tests .rows > details:nth-child(2) `

func testAudit(b *browser) {
	b.run("findings come by rank and the first error is open", func() {
		b.open(sample.Audit())
		b.expect(`texts("#findings summary .tag")`, "error|warning|warning|known|approved")
		b.expect(`texts("#findings .line:has(button)")`, "14\t\tt.Error(\"differs\")dead")
	})
	b.run("the keyboard reaches a witness from the test's source", func() {
		b.open(sample.Audit())
		b.activate("::TestHeavy")
		b.expect(`texts(`+heavy+`.number")`, "3|4|5|6|7|8|9|10")
		b.expect(`texts(`+heavy+`button")`, "fired|unproven")
		b.activate("fired")
		b.expect(`texts(".panel:not([hidden]) :is(.line.good, .line.bad, pre)")`, "4-\treturn größe * 700|+\treturn größe * 701|wrong fee")
	})
	b.run("filters narrow a list and let go again", func() {
		b.open(sample.Audit())
		b.activate("has unproven")
		b.expect(`texts("#tests .title")`, "fee_test.go::TestHeavy")
		b.press("Enter")
		b.expect(`texts("#tests .count")`, "3")
	})
	b.run("source that does not fit the assertions is not shown", func() {
		r := sample.Audit()
		r.Sources["fee_test.go"] = "package other\n"
		b.open(r)
		b.activate("::TestHeavy")
		b.expect(`texts(`+heavy+`.text")`, "if Fee(1) != 700|if Fee(1) < 0")
	})
	b.run("the theme follows the system and the button", func() {
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
		b.open(sample.Audit())
		b.expect(`getComputedStyle(document.body).backgroundColor`, "rgb(21, 23, 26)")
		b.activate("Light")
		b.expect(`getComputedStyle(document.body).backgroundColor`, "rgb(248, 248, 246)")
	})
	b.run("ten thousand tests are drawn by the page and searched in full", func() {
		b.open(sample.Large(10_000))
		b.expect(`all("#tests summary").length`, "100")
		b.eval(`all("#tests .more")[0].click()`)
		b.expect(`all("#tests summary").length + " " + document.activeElement.textContent.includes("00100")`, "200 true")
		for _, key := range "/R09999" {
			b.press(string(key))
		}
		b.expect(`texts(".count") + " " + texts("#tests .title")`, "1 of 10000|1 of 10000 fee_test.go::TestNumber09999")
	})
	b.run("hostile text stays text with everything open", func() {
		b.open(sample.Hostile("</script><blink>\u202e\x1b"))
		b.openEverything()
		b.expect(`all("blink").length + " " + /[\u202e\x1b]/.test(document.body.innerText)`, "0 false")
		b.expect(`texts(`+heavy+`.panel pre")`, `</script><blink>\u202e\u001b`)
	})
	b.run("hostile past fixes stay text", func() {
		r := sample.Hostile("</script><blink>\u202e\x1b")
		r.Command = "history"
		b.openAt(r, "#fix=%3Cblink%3E%E2%80%AE")
		b.openEverything()
		b.expect(`all("blink").length + " " + /[\u202e\x1b]/.test(document.body.innerText)`, "0 false")
		b.expect(`texts("#fixes .title")`, `</script><blink>\u202e\u001b`)
	})
	b.run("bad verdicts come first, and then flawed proofs", func() {
		r := sample.Audit()
		r.Guards = append(r.Guards,
			report.Guard{ID: "sound", Verdict: report.Proven},
			report.Guard{ID: "weak", Verdict: report.Proven, Strength: report.StrengthPresence},
			report.Guard{ID: "unstable", Verdict: report.Inconclusive, Reason: report.Unstable},
			report.Guard{ID: "failing", Verdict: report.Failing},
		)
		b.open(r)
		b.expect(`texts("#tests .title").replace(/\w+.go::/g, "")`, "failing|TestSame|unstable|weak|TestHeavy|sound|TestNet")
	})
	b.run("the cure stands right under the headline", func() {
		b.open(sample.Audit())
		b.expect(`texts("#findings summary + .body > :first-child")`, "Compare it with a number.")
		b.activate("vacuous 1")
		b.click("#tests summary")
		b.expect(`texts("#tests .cure")`, "TestSame cannot failCompare it with a number.")
	})
	b.run("the legend explains the controls, and the operators that occur", func() {
		b.open(sample.Audit())
		b.expect(`texts("#findings .meaning")`, "A constant is another")
		b.activate("Controls")
		b.activate("Operators")
		b.expect(`texts("#legend dt")`, "baseline|landed|fresh|own-code|reached|restored|constant-changed")
		b.expect(`texts("#legend dd").endsWith("green again|A constant is another")`, "true")
	})
}

func testAddress(b *browser) {
	const open = `texts(".rows > [open] > summary .title")`
	b.run("the address brings back the search, the filters and the row", func() {
		b.open(sample.Audit())
		b.search("fee heavy")
		b.activate("warning 1")
		b.activate("proven 1")
		b.activate("::TestHeavy")
		const address = "#q=fee+heavy&findings=warning&tests=proven&test=fee_test.go::TestHeavy"
		b.expect(`location.hash`, address)
		b.expect(`all("#tests .links a")[0].hash`, address)
		b.openAt(sample.Audit(), address)
		b.expect(`all("#search")[0].value + "|" + texts("[aria-pressed=true]")`, "fee heavy|warning 1|proven 1")
		b.expect(open, "fee_test.go::TestHeavy")
		b.press("Enter")
		b.expect(`location.hash`, "#q=fee+heavy&findings=warning&tests=proven")
	})
	b.run("a link goes to a row far down, past a search and a filter that would hide it", func() {
		r := sample.Large(300)
		r.Findings[0].Level = report.LevelWarning
		b.openAt(r, "#q=00007&findings=warning&finding=250")
		b.expect(`texts("[open] > :focus .title")`, "fee_test.go::TestNumber00250 cannot fail")
		b.expect(`Math.abs(document.activeElement.getBoundingClientRect().top) < 50`, "true")
		b.expect(`location.hash`, "#finding=250")
	})
	b.run("a finding and its test link to each other", func() {
		b.open(sample.Audit())
		b.click("#findings .links a")
		b.expect(`texts(":focus .title")`, "fee_test.go::TestSame")
		b.activate("TestSame cannot fail")
		b.expect(`location.hash + " " + texts(":focus .title")`, "#finding=e1 TestSame cannot fail")
	})
	b.run("namesakes have links of their own", func() {
		r := sample.Audit()
		r.Guards[2].ID = r.Guards[0].ID
		b.openAt(r, "#test=fee_test.go::TestHeavy~2")
		b.expect(`texts(":focus .tag")`, "inconclusive")
	})
	b.run("a link to what the report lacks says so", func() {
		b.openAt(sample.Audit(), "#tests=nonsense&finding=gone%")
		b.expect(`texts("#missing:not([hidden]), .count")`, "This report has no finding gone%.|5|3")
	})
}

func testSearch(b *browser) {
	b.run("the search finds whatever a row can show", func() {
		for _, r := range []*report.Report{sample.Audit(), sample.Review(), sample.History()} {
			b.open(r)
			b.openEverything()
			b.expect(`all(".rows > details").filter((row) => {
				const box = document.getElementById("search");
				const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
				box.value = "";
				while (walker.nextNode()) box.value += " " + walker.currentNode.data.replaceAll("\n", " ");
				box.dispatchEvent(new Event("input"));
				return !row.isConnected;
			}).map((row) => row.firstChild.textContent)`, "")
		}
	})
	b.run("counts follow the search, which sees into closed rows", func() {
		b.openAt(sample.Audit(), "#q=701")
		b.expect(`texts(".count")`, "1 of 5|1 of 3")
		b.expect(`texts("#findings .filters button")`, "error 0|warning 1|approved 0|known 0")
		b.expect(`texts("#tests .filters button")`, "vacuous 0|inconclusive 0|proven 1|has dead 0|has unproven 1")
		b.search("net_test.go::TestNet")
		b.expect(`texts(".count")`, "0 of 5|1 of 3")
		b.search("testnet")
		b.expect(`[...CSS.highlights.get("found")].map((r) => r.startContainer.data.slice(r.startOffset))`, "TestNet")
	})
	b.run("what is open stays open, and what was closed stays closed", func() {
		b.open(sample.Audit())
		b.click("#findings summary")
		b.click("#tests details:nth-child(2) summary")
		b.click("#tests button.tag")
		b.search("nowhere")
		b.expect(`all(".rows details").length + " " + location.hash`, "0 #q=nowhere")
		b.search("fee")
		b.expect(`texts("[open] > summary .title, .panel:not([hidden]) pre")`, "fee_test.go::TestHeavy|wrong fee")
	})
}

func testCode(b *browser) {
	b.run("a long test is folded round the finding's marked line", func() {
		b.open(sample.LongTest())
		b.expect(`texts("[aria-current] .number")`, "450")
		b.expect(`texts(".number, .gap")`, "1|2|3|4|Show 442 lines|447|448|449|450|451|452|453|Show 47 lines")
		b.activate("Show 47 lines")
		b.expect(`texts(".gap") + " " + all(".number").length + " " + all(".number").at(-1).textContent`,
			"Show 442 lines 58 500")
		b.search("step300")
		b.expect(`texts(".count")`, "1|1")
	})
	b.run("a finding's line is shown outside any test too", func() {
		r := sample.Audit()
		r.Findings[2].Guard = ""
		b.open(r)
		b.expect(`texts("[aria-current]")`, "12func TestSame(t *testing.T) {")
	})
	b.run("on a phone, code fills the width and wraps under its own start", func() {
		phone := object{"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": true}
		b.call("Emulation.setDeviceMetricsOverride", phone)
		defer b.call("Emulation.clearDeviceMetricsOverride", object{})
		b.open(sample.LongTest())
		b.expect(`all(".own .text")[0].clientWidth > 280`, "true")
		b.expect(`(() => {
			const code = new Range();
			code.selectNode(all(".own .text")[0].lastChild);
			const [first, second] = code.getClientRects();
			return second.left > first.left;
		})()`, "true")
		b.openEverything()
		b.expect(`document.documentElement.scrollWidth`, "360")
	})
}

func testCommands(b *browser) {
	b.run("a fix says what it undid, and shows its witness", func() {
		b.open(sample.Fix())
		b.expect(`texts("#change p")`, "Undone: fee.go|Kept: fee_test.go")
		b.expect(`texts("#tests :is(.line.good, pre)")`, "+\treturn größe * 701|wrong fee")
	})
	b.run("a review says how to approve, and takes no line of the base for the subject's", func() {
		b.openAt(sample.Review(), "#test=fee_test.go::TestHeavy")
		b.expect(`texts("#findings :is(.cure, code, .own .number)")`, "Restore the behaviour.|--approve e1|3")
		b.expect(`texts("#tests .note")`, "Why it ran: the change adds or edits it.")
		b.openEverything()
		b.expect(`texts("#findings .rows > :not(:first-child) .line")`, "")
	})
	b.run("try shows the defect under its answer", func() {
		b.open(sample.Try())
		b.expect(`texts("h1, #change .line.good")`, "the defect is caught|+\treturn größe * 701")
	})
	b.run("history lists the unguarded fixes first, each with its own evidence", func() {
		b.openAt(sample.History(), "#fix=bbbbbbb")
		b.expect(`texts("h1.doubt")`, "1 past bug could come back unnoticed")
		b.expect(`texts("#fixes summary .tag")`, "unguarded|guarded|guarded|outdated")
		b.click("#fixes summary")
		b.expect(`texts("#fixes .line.good")`, "+\treturn größe * 699|+\treturn größe * 702")
	})
}

func TestTheHeadlineClaimsNoMoreThanWasShown(t *testing.T) {
	blind := []report.Finding{{Kind: report.KindBlind}}
	failing := []report.Finding{{Kind: report.KindFailing}}
	unguarded := []report.PastFix{{Status: report.PastUnguarded}}
	for want, r := range map[string]report.Report{
		"the defect is not caught": {Command: "try", Exit: report.ExitFindings, Findings: blind},
		"not verified":             {Command: "try", Exit: report.ExitNotVerified, Findings: blind, Unverified: true},
		"needs attention":          {Command: "try", Exit: report.ExitFindings, Findings: failing},
		"interrupted":              {Command: "history", Exit: report.ExitInterrupted, History: unguarded},
	} {
		if got := headline(&r); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
