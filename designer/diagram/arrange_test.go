package diagram

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"libretto/designer/edit"
)

// randomPicture has nesting, cycles, loops, parallel arrows and cards of many sizes. A seed always gives the same one.
func randomPicture(seed uint64, nodes, edges int) *Picture {
	random := rand.New(rand.NewPCG(seed, 0))
	p := &Picture{}
	name := func(i int) string { return fmt.Sprintf("n%d", i) }
	for i := range nodes {
		node := &Node{ID: name(i), Title: name(i) + strings.Repeat("x", random.IntN(40))}
		if i > 0 && random.IntN(5) < 2 {
			node.Host = name(random.IntN(i))
		}
		node.Details = make([]string, random.IntN(8)/6)
		p.Nodes = append(p.Nodes, node)
	}
	for i := range edges {
		p.Edges = append(p.Edges, &Edge{
			ID:    fmt.Sprint(i),
			From:  name(random.IntN(nodes)),
			To:    name(random.IntN(nodes)),
			Label: []string{"db", "dependency", "log_endpoint"}[random.IntN(3)],
		})
	}
	return p
}

func randomPositions(seed uint64, p *Picture) Positions {
	random := rand.New(rand.NewPCG(seed, 1))
	saved := Positions{}
	for _, node := range p.Nodes {
		if random.IntN(2) == 0 {
			saved[node.ID] = edit.Point{X: random.Float64()*2000 - 1000, Y: random.Float64()*2000 - 1000}
		}
	}
	return saved
}

func onBorder(r Rect, p Point) bool {
	at := span(p, p)
	return r.union(at) == r && !r.overlaps(at)
}

// checkGeometry holds for every picture: guests lie inside hosts, nothing is covered, and arrows join their ends.
func checkGeometry(t *testing.T, p *Picture) {
	t.Helper()
	for i, node := range p.Nodes {
		if host := p.Node(node.Host); host != nil {
			if host.Box.union(node.Box) != host.Box || node.Box.overlaps(host.header()) {
				t.Errorf("%s %v is not within %s %v", node.ID, node.Box, host.ID, host.Box)
			}
			if slices.Index(p.Nodes, host) > i {
				t.Errorf("%s is painted before its host", node.ID)
			}
		}
		for _, other := range p.Nodes[:i] {
			if other.Host == node.Host && other.Box.overlaps(node.Box) {
				t.Errorf("%s %v covers %s %v", node.ID, node.Box, other.ID, other.Box)
			}
		}
	}
	for _, edge := range p.Edges {
		route := edge.Route
		if len(route) < 2 || !onBorder(p.Node(edge.From).Box, route[0]) || !onBorder(p.Node(edge.To).Box, route[len(route)-1]) {
			t.Fatalf("the route %v does not join %s and %s", route, edge.From, edge.To)
		}
		for i := 1; i < len(route); i++ {
			if (route[i].X == route[i-1].X) == (route[i].Y == route[i-1].Y) {
				t.Errorf("the route %v has a part that is neither level nor upright", route)
			}
		}
	}
}

// crossings lists the arrows that run over a card that is neither one of their ends nor around or in one.
func crossings(p *Picture) []string {
	related := func(a, b *Node) bool { return a.Box.union(b.Box) == a.Box || a.Box.union(b.Box) == b.Box }
	var found []string
	for _, edge := range p.Edges {
		from, to := p.Node(edge.From), p.Node(edge.To)
		for _, node := range p.Nodes {
			if !related(node, from) && !related(node, to) && !related(from, to) && crosses(edge.Route, []Rect{node.Box}) {
				found = append(found, edge.From+" → "+edge.To+" over "+node.ID)
			}
		}
	}
	return found
}

func TestRandomPicturesAreWellFormed(t *testing.T) {
	for seed := range uint64(300) {
		nodes := 1 + int(seed%30)
		for _, withPositions := range []bool{false, true} {
			p := randomPicture(seed, nodes, int(seed*7)%(nodes+5))
			var saved Positions
			if withPositions {
				saved = randomPositions(seed, p)
			}
			p.Arrange(saved, nil)
			checkGeometry(t, p)
			if found := crossings(p); !withPositions && len(found) > 0 {
				t.Errorf("arrows cross cards: %v", found)
			}
			if t.Failed() {
				t.Fatalf("with seed %d and positions %v", seed, saved)
			}
		}
	}
}

func TestArrangingAgainChangesNothing(t *testing.T) {
	for seed := range uint64(100) {
		first, afresh, again := randomPicture(seed, 20, 15), randomPicture(seed, 20, 15), randomPicture(seed, 20, 15)
		var saved Positions
		if seed%2 == 0 {
			saved = randomPositions(seed, first)
		}
		first.Arrange(saved, nil)
		afresh.Arrange(saved, nil)
		again.Arrange(saved, first)
		if !reflect.DeepEqual(first, afresh) || !reflect.DeepEqual(first, again) {
			t.Fatalf("with seed %d the picture differs from one time to the next", seed)
		}
	}
}

func TestAnEditMovesNothingElse(t *testing.T) {
	for seed := range uint64(100) {
		before, after := randomPicture(seed, 20, 15), randomPicture(seed, 20, 15)
		before.Arrange(nil, nil)
		after.Nodes = append(after.Nodes, &Node{ID: "new", Title: "new"}, &Node{ID: "alone", Title: "alone"})
		after.Edges = append(after.Edges, &Edge{From: "new", To: "n3"}, &Edge{From: "n7", To: "new"})
		after.Arrange(nil, before)
		checkGeometry(t, after)
		for _, node := range before.Nodes {
			if now := after.Node(node.ID); now.Box != node.Box {
				t.Fatalf("with seed %d, %s moved from %v to %v", seed, node.ID, node.Box, now.Box)
			}
		}
	}
}

func cards(ids ...string) *Picture {
	p := &Picture{}
	for _, id := range ids {
		id, host, _ := strings.Cut(id, " on ")
		p.Nodes = append(p.Nodes, &Node{ID: id, Title: id, Host: host})
	}
	return p
}

func TestPlaces(t *testing.T) {
	saved := Positions{"a": {X: -300, Y: 40}, "b": {X: 500, Y: 700}}
	before := cards("a", "b")
	before.Arrange(saved, nil)
	for name, c := range map[string]struct {
		picture *Picture
		saved   Positions
		card    string
		want    Point
	}{
		"a saved position holds":                   {cards("a", "b", "c"), saved, "b", Point{500, 700}},
		"a renamed card stays":                     {cards("a", "bb"), saved, "bb", Point{500, 700}},
		"a new host takes its guest's place":       {cards("a", "b on vm", "vm", "c"), saved, "vm", Point{500, 700}},
		"a position from outside shifts no guest":  {cards("a", "b on a"), saved, "b", Point{-284, 96}},
		"a position past the canvas is not heeded": {cards("a", "b"), Positions{"b": {X: 1e12}}, "b", Point{500, 700}},
	} {
		c.picture.Arrange(c.saved, before)
		if got := c.picture.Node(c.card).Box.corner(); got != c.want {
			t.Errorf("%s: %s is at %v, want %v", name, c.card, got, c.want)
		}
	}
}

func TestAGrowingHostPushesFewCards(t *testing.T) {
	saved := Positions{}
	var ids []string
	for i := range 50 {
		ids = append(ids, fmt.Sprint(i))
		saved[ids[i]] = edit.Point{Y: float64(i * (HeaderHeight + outerSpacing.rows))}
	}
	p := cards(append(ids, "guest on 0")...)
	p.Arrange(saved, nil)
	checkGeometry(t, p)
	if got := p.Node("4").Box.corner(); got != (Point{0, int(saved["4"].Y)}) {
		t.Errorf("the fifth card was pushed to %v", got)
	}
}

func TestAHostingCycleIsDrawn(t *testing.T) {
	p := cards("a on b", "b on c", "c on a", "d on d", "e on nothing")
	p.Arrange(nil, nil)
	checkGeometry(t, p)
	if len(p.Nodes) != 5 {
		t.Errorf("%d of 5 cards are drawn", len(p.Nodes))
	}
}

// tiers has servers with a guest each, which points at the guest that parent names.
func tiers(count int, parent func(int) int) *Picture {
	p := &Picture{}
	for i := range count {
		server, app := fmt.Sprint("server", i), fmt.Sprint("app", i)
		p.Nodes = append(p.Nodes, &Node{ID: server, Title: server}, &Node{ID: app, Title: app, Host: server})
		if i > 0 {
			p.Edges = append(p.Edges, &Edge{From: app, To: fmt.Sprint("app", parent(i)), Label: "dependency"})
		}
	}
	return p
}

func TestLargePicturesHaveTheShapeOfAScreen(t *testing.T) {
	for name, parent := range map[string]func(int) int{
		"a tree":      func(i int) int { return i / 2 },
		"a wide tree": func(i int) int { return i / 12 },
		"a star":      func(int) int { return 0 },
	} {
		p := tiers(300, parent)
		p.Arrange(nil, nil)
		checkGeometry(t, p)
		if aspect := float64(p.Bounds.W) / float64(p.Bounds.H); aspect < 0.8 || aspect > 3 {
			t.Errorf("%s is %d wide and %d high", name, p.Bounds.W, p.Bounds.H)
		}
		if found := crossings(p); len(found) > 0 {
			t.Errorf("in %s arrows cross cards: %v", name, found)
		}
	}
}

func BenchmarkArrangeTangle(b *testing.B) {
	for _, nodes := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				randomPicture(1, nodes, nodes*3/2).Arrange(nil, nil)
			}
		})
	}
}

// crowd is a hub with spokes that all point at it.
func crowd(spokes int) *Picture {
	p := &Picture{Nodes: []*Node{{ID: "hub"}}}
	for i := range spokes {
		p.Nodes = append(p.Nodes, &Node{ID: fmt.Sprint("spoke", i)})
		p.Edges = append(p.Edges, &Edge{From: fmt.Sprint("spoke", i), To: "hub"})
	}
	return p
}

// crowdings are the saved positions with which a crowd's cards all want the same place.
func crowdings(spokes int) map[string]Positions {
	hub, piled := Positions{"hub": {}}, Positions{}
	for _, n := range crowd(spokes).Nodes {
		piled[n.ID] = hub["hub"]
	}
	return map[string]Positions{"beside": hub, "piled": piled}
}

func TestCardsThatFindNoRoomNearbyGoBelow(t *testing.T) {
	for _, saved := range crowdings(200) {
		p := crowd(200)
		p.Arrange(saved, nil)
		checkGeometry(t, p)
	}
}

func BenchmarkArrangeCrowd(b *testing.B) {
	for _, spokes := range []int{1000, 10_000} {
		for name, saved := range crowdings(spokes) {
			b.Run(fmt.Sprint(name, "/", spokes), func(b *testing.B) {
				for b.Loop() {
					crowd(spokes).Arrange(saved, nil)
				}
			})
		}
	}
}

func TestNearlyLevelArrowJoinsTheOthers(t *testing.T) {
	p := &Picture{
		Nodes: []*Node{{ID: "a"}, {ID: "b"}, {ID: "log"}},
		Edges: []*Edge{{From: "a", To: "log", Label: "uses"}, {From: "b", To: "log", Label: "uses"}},
	}
	p.Arrange(Positions{"a": {Y: 8}, "b": {Y: 120}, "log": {X: 400}}, nil)
	if a, b := p.Edges[0].Route, p.Edges[1].Route; a[len(a)-1] != b[len(b)-1] {
		t.Errorf("the routes are %v and %v", a, b)
	}
}
