package diagram

import (
	"strings"
	"unicode"
)

// Measures that the layout and the markup have to agree on.
const (
	HeaderHeight = 56 // of a plain card, and of the part of a host above its guests
	TextLeft     = 50 // from the left of a card to its title
	DetailHeight = 16
	TitleSize    = 13
	SmallSize    = 11
	LabelHeight  = 16
)

const (
	minCardWidth  = 176
	maxCardWidth  = 304
	textRight     = 12
	maxTextWidth  = maxCardWidth - TextLeft - textRight
	maxLabelWidth = 160
	hostPadding   = 16
)

// TextWidth estimates the width of text in a system font. The server cannot measure the reader's font,
// so the estimate suits the wider ones.
func TextWidth(text string, size int) int {
	hundredths := 0
	for _, r := range text {
		hundredths += runeWidth(r)
	}
	return hundredths * size / 100
}

// runeWidth is in hundredths of the font size.
func runeWidth(r rune) int {
	switch {
	case r >= '\u2e80': // East Asian scripts and emoji
		return 105
	case strings.ContainsRune("iljtfr.,:;'|![]() ", r):
		return 38
	case strings.ContainsRune("mwMW@%…", r):
		return 96
	case unicode.IsUpper(r):
		return 73
	default:
		return 66
	}
}

// Shorten cuts text to the width of the widest card, with an ellipsis where it cut.
func Shorten(text string, size int) string { return shorten(text, size, maxTextWidth) }

func shorten(text string, size, width int) string {
	if TextWidth(text, size) <= width {
		return text
	}
	room := width*100/size - runeWidth('…')
	for i, r := range text {
		if room -= runeWidth(r); room < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// ShortLabel is the label as it is drawn.
func (e *Edge) ShortLabel() string { return shorten(e.Label, SmallSize, maxLabelWidth) }

// LabelBox is the rectangle behind the label.
func (e *Edge) LabelBox() Rect { return e.labelBoxAt(e.LabelAt) }

func (e *Edge) labelBoxAt(centre Point) Rect {
	width := e.labelWidth()
	return Rect{centre.X - width/2, centre.Y - LabelHeight/2, width, LabelHeight}
}

func (e *Edge) labelWidth() int {
	if e.Label == "" {
		return 0
	}
	return min(TextWidth(e.Label, SmallSize), maxLabelWidth) + 8
}

// header is the part of a card that its icon and text take.
func (n *Node) header() Rect {
	text := max(TextWidth(n.Title, TitleSize), TextWidth(n.Subtitle, SmallSize))
	height := HeaderHeight
	for _, line := range n.Details {
		text = max(text, TextWidth(line, SmallSize))
		height += DetailHeight
	}
	return Rect{n.Box.X, n.Box.Y, snapUp(TextLeft + min(text, maxTextWidth) + textRight), height}
}
