package inspector

// listing says how the item that is made of the template presents itself.
func (d Draft) listing() *Section {
	metadata := d.wholeFile().at("metadata")
	category := metadata.textEditor("category", "Category", "Guessed from the nodes", Text)
	category.Inputs[0].Options = options("Applications", "Compute", "Containers", "Data", "Network", "Security")
	icons := none("The category's", []Option{
		{"app-window", "Window"}, {"book-open", "Book"}, {"chart-line", "Chart"}, {"cloud", "Cloud"}, {"code", "Code"},
		{"container", "Container"}, {"cpu", "Processor"}, {"database", "Database"}, {"globe", "Globe"}, {"hard-drive", "Disk"},
		{"mail", "Mail"}, {"network", "Network"}, {"server", "Server"}, {"shield", "Shield"}, {"shopping-cart", "Cart"},
	})
	icon := metadata.at("icon")
	section := &Section{Title: "In the catalog", Folded: true, Editors: []*Editor{
		metadata.textEditor("summary", "Summary", "The description's start", LongText),
		category,
		single(selectInput("icon", "Icon", icon.yaml.Text(), icons), icon.setText),
		metadata.textEditor("tag", "Tag", "Such as beta", Text),
	}}
	// A list of keywords is left to the source, as a box would show none of it.
	if len(metadata.at("keywords").yaml.List()) == 0 {
		section.Editors = append(section.Editors, metadata.textEditor("keywords", "Keywords", "More words to find it by", Text))
	}
	return section
}
