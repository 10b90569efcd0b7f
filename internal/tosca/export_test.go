package tosca

func ProblemsOf(f *File) []Problem { return f.problems }

func Editions() []*File {
	return []*File{simpleProfile(V10), simpleProfile(V11), simpleProfile(V12), builtIn(nfvProfile)}
}
