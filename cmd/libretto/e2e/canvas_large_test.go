package e2e

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"libretto/internal/corpus"
	"libretto/internal/tosca"
	"libretto/internal/tosca/csar"
	"libretto/internal/tosca/local"
	"libretto/internal/tosca/toscatest"
)

// wantAllInView checks that the picture was fitted, and that no text sticks out of its card in the browser's font.
func (c *canvasPage) wantAllInView(cards int) {
	c.t.Helper()
	c.waitCards(cards)
	var faults []string
	c.Eval(`{
		const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
		const box = e => e.getBoundingClientRect();
		[...document.querySelectorAll("#cards > *")].filter(card => {
			const body = box(card.querySelector(".node-body"));
			const texts = [...card.querySelectorAll(":scope > text")].map(box).filter(text => text.width > 0);
			return !inside(body, box(document.querySelector("#canvas"))) || !texts.every(text => inside(text, body));
		}).map(card => card.dataset.node);
	}`, &faults)
	if len(faults) > 0 {
		c.t.Errorf("these cards are cut off: %v", faults)
	}
}

func TestTwoHundredNodesUnarranged(t *testing.T) {
	t.Parallel()
	_, c := startDesigning(t, toscatest.Topology(200))
	c.wantAllInView(200)
	c.Wait("#overview text")
	c.Screenshot("canvas-200")

	c.Type("/")
	c.answer("app_17")
	c.WaitUntil(`document.querySelector("#zoom-level").innerText === "100%"`)
	c.Type("--")
	c.Wait("#minimap")
	c.Screenshot("canvas-200-near")
	before := c.grip("app_17")
	c.Click("#minimap")
	if c.grip("app_17") == before {
		t.Error("a click on the minimap did not move the view")
	}

	_, file := c.user.Do(http.MethodGet, "/drafts/"+c.id+"/picture.svg", nil)
	var exported struct {
		Groups []struct{} `xml:"g"`
	}
	if err := xml.Unmarshal(file, &exported); err != nil || len(exported.Groups) < 200 {
		t.Errorf("the exported picture has %d parts: %v", len(exported.Groups), err)
	}
}

func TestCorpusTemplatesUnarranged(t *testing.T) {
	t.Parallel()
	elk := corpus.Path(t, "heat-translator", "tosca_elk.yaml")
	_, c := startDesigning(t, withImports(t, elk))
	c.wantAllInView(14)
	c.Screenshot("canvas-elk")

	// Its profile is not in the library, and the picture reads all the same.
	c.openNew(corpus.Read(t, "oasis-community", "examples", "online_boutique", "main.yaml"))
	c.wantAllInView(11)
	c.Screenshot("canvas-boutique")
}

// withImports packs a template with the files that it imports from beside it.
func withImports(t *testing.T, path string) []byte {
	t.Helper()
	bundle, err := local.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	packed := tosca.Bundle{Entry: filepath.Base(path), Files: map[string][]byte{}}
	for _, file := range tosca.Check(bundle, tosca.Options{}).Files {
		packed.Files[strings.TrimPrefix(file.Path, filepath.Dir(path)+"/")] = file.Source
	}
	var archive bytes.Buffer
	if err := csar.WriteZip(&archive, packed); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

// BenchmarkBudgetCanvasOpen times a 1,000-node draft that the server has not laid out yet, from the address to the painted picture.
func BenchmarkBudgetCanvasOpen(b *testing.B) {
	_, c := startDesigning(b, blankTemplate())
	var times []float64
	for b.Loop() {
		id := c.user.Create("/api/v1/drafts", toscatest.Topology(1000))
		c.Go("/drafts/" + id)
		var ms float64
		c.Eval(`new Promise(done => {
			const look = () => document.querySelector("#overview text")
				? requestAnimationFrame(() => done(performance.now()))
				: requestAnimationFrame(look);
			look();
		})`, &ms)
		times = append(times, ms)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Max(times), "slowest-ms")
}

// BenchmarkBudgetCanvasFrames counts the frames of a 1,000-node canvas while the mouse works on it, close up and from afar.
func BenchmarkBudgetCanvasFrames(b *testing.B) {
	_, c := startDesigning(b, toscatest.Topology(1000))
	middle := c.spot(0.5, 0.5)
	for b.Loop() {
		for _, view := range []string{"far", "near"} {
			if c.Click("text=Zoom to fit"); view == "near" {
				c.Click("text=Find a node")
				c.answer("server_50")
			}
			from := c.Centre(card("server_50") + " > .node-body")
			release := c.hold(from, beside(from, 10, 10))
			b.ReportMetric(c.framesPerSecond(func(angle float64) {
				c.moveHeld(beside(from, 200*math.Sin(angle), 200*math.Cos(angle)))
			}), "drag-"+view+"-fps")
			c.Type(kb.Escape)
			release(from)
			b.ReportMetric(c.framesPerSecond(func(angle float64) { c.wheel(middle, 30*math.Cos(angle), 30*math.Sin(angle), 0) }), "pan-"+view+"-fps")
			b.ReportMetric(c.framesPerSecond(func(angle float64) { c.wheel(middle, 0, 6*math.Sin(angle), kb.ModifierCtrl) }), "zoom-"+view+"-fps")
		}
	}
	b.ReportMetric(0, "ns/op")
}

// framesPerSecond repeats a movement for two seconds, going once around a circle in each.
func (c *canvasPage) framesPerSecond(move func(angle float64)) (rate float64) {
	c.t.Helper()
	const duration = 2 * time.Second
	c.Eval(fmt.Sprintf(`window.rate = new Promise(done => {
		const start = performance.now();
		let frames = 0;
		const count = () => performance.now() - start < %d
			? (frames++, requestAnimationFrame(count))
			: done(1000 * frames / (performance.now() - start));
		requestAnimationFrame(count);
	}); true`, duration.Milliseconds()), nil)
	for start := time.Now(); time.Since(start) < duration; {
		move(2 * math.Pi * time.Since(start).Seconds())
	}
	c.Eval(`window.rate`, &rate)
	return rate
}
