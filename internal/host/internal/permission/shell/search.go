package shell

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"acpbot/internal/sys/pathset"

	"mvdan.cc/sh/v3/pattern"
)

// searchFlags are the long options of grep and rg that take no value.
var searchFlags = set(`--recursive --dereference-recursive --line-number --no-line-number --ignore-case --smart-case
	--case-sensitive --count --count-matches --files --files-with-matches --files-without-match --fixed-strings
	--extended-regexp --perl-regexp --pcre2 --word-regexp --line-regexp --invert-match --only-matching --with-filename
	--no-filename --no-messages --quiet --heading --no-heading --hidden --no-hidden --no-ignore --no-ignore-vcs --multiline
	--multiline-dotall --column --json --vimgrep --null --text --color --colour --version --stats --trim --no-config --follow
	--pretty --max-columns-preview --unrestricted --byte-offset --line-buffered`)

var grepGrammar = valued(`-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C
	-X -d --directories -D --devices --include --exclude --exclude-dir --exclude-from`)

func grep(c *Command, words []Word) {
	args := grepGrammar.parse(words)
	c.onlyReadsIf(args.certain(searchFlags) && !args.mayHave("-S", "-d", "--directories", "--exclude-from"))
	c.mention(args.values("--include")...)
	files := c.searched(args)
	if !args.has("-r", "--recursive", "-R", "--dereference-recursive", "-d", "--directories") {
		c.use(Read, files...)
		return
	}
	for _, root := range orHere(files) {
		c.useTree(root, selection{skips: grepSkips(args, root), follows: args.has("-R", "--dereference-recursive", "-S")})
	}
}

// searched returns the operands of grep and similar programs, less the pattern, which is only text.
func (c *Command) searched(args arguments) []Word {
	c.use(Read, args.values("-f", "--file")...)
	if len(args.operands) > 0 && !args.has("-e", "--regexp", "-f", "--file") {
		return args.operands[1:]
	}
	return args.operands
}

// grepSkips follows --include and --exclude: the last that matches decides. If
// none does, a file is searched unless the first of them is an --include.
func grepSkips(args arguments, root Word) func(string) func(string, bool) bool {
	type filter struct {
		includes bool
		matches  func(string) bool
	}
	return func(string) func(string, bool) bool {
		var files, folders []filter
		for _, o := range args.options {
			switch {
			case o.name == "--exclude":
				files = append(files, filter{matches: wildcard(o.value, false)})
			case o.name == "--exclude-dir":
				folders = append(folders, filter{matches: wildcard(o.value, false)})
			case o.name == "--include":
				files = append(files, filter{includes: true, matches: wildcard(o.value, true)})
			case strings.HasPrefix(o.name, "--inc") || strings.HasPrefix(o.name, "--exc"): // abbreviated, or from a file
				return func(string, bool) bool { return false }
			}
		}
		return func(rel string, dir bool) bool {
			name := filepath.Base(rel)
			if dir {
				return slices.ContainsFunc(folders, func(f filter) bool { return f.matches(name) })
			}
			for _, f := range slices.Backward(files) {
				if f.matches(name) || f.includes && f.matches(root.Text+"/"+rel) { // macOS tries the whole path too
					return !f.includes
				}
			}
			return len(files) > 0 && files[0].includes
		}
	}
}

// wildcard matches as fnmatch does, where * crosses a slash. A glob that cannot be read gives ifUnsure.
func wildcard(glob Word, ifUnsure bool) func(string) bool {
	source, err := pattern.Regexp(glob.Text, pattern.EntireString)
	matcher, compileErr := regexp.Compile(source)
	if !glob.certain() || err != nil || compileErr != nil {
		return func(string) bool { return ifUnsure }
	}
	return matcher.MatchString
}

var ripgrepGrammar = valued(`-e --regexp -f --file -m --max-count -A --after-context -B --before-context -C --context
	-g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M --max-columns -d --max-depth -E --encoding
	--color --colors --sort --sortr --max-filesize --pre --pre-glob --ignore-file --hostname-bin --type-add`)

// ripgrepTypes are the commonest of rg's file types, none of which has a hidden or secret file.
var ripgrepTypes = map[string]string{
	"go": ".go", "rust": ".rs", "py": ".py .pyi", "python": ".py .pyi", "js": ".js .jsx .vue .cjs .mjs",
	"ts": ".ts .tsx .cts .mts", "typescript": ".ts .tsx .cts .mts", "java": ".java .jsp .jspx .properties",
	"md": ".md .markdown .mdown .mdwn .mkd .mkdn .mdx", "kotlin": ".kt .kts", "swift": ".swift", "css": ".css .scss",
}

func ripgrep(c *Command, words []Word) {
	args := ripgrepGrammar.parse(words)
	c.onlyReadsIf(args.certain(searchFlags) && !args.mayHave("--pre", "--hostname-bin", "-z", "--search-zip", "--ignore-file"))
	var search ripgrepSearch
	for _, o := range args.options {
		search.note(o)
	}

	search.follows = args.has("-L", "--follow")

	if slices.ContainsFunc(args.options, func(o option) bool { return o.name == "--files" }) {
		c.onlyReadsUnless(search.follows)
		c.use(List, orHere(args.operands)...)
		if args.only("--files", "-g", "--glob", "-t", "--type", "--hidden", "-0", "--null") {
			c.lists(orHere(args.operands), search.selection)
		}
		return
	}
	c.mention(slices.DeleteFunc(args.values("-g", "--glob", "--iglob"), func(w Word) bool {
		return strings.HasPrefix(w.Text, "!")
	})...)
	files := c.searched(args)
	if len(files) == 0 && c.input.pipe != nil && !args.has("-f", "--file") {
		return // it searches its input
	}

	for _, root := range orHere(files) {
		c.useTree(root, search.selection(root))
	}
}

// ripgrepSearch is how rg has been told to choose its files.
type ripgrepSearch struct {
	globs, types              []string
	hidden, noIgnore, follows bool
	// loose is set if an option that is not followed here may ask for any file.
	loose bool
}

func (r *ripgrepSearch) note(o option) {
	switch name := o.name; {
	case listed("-g --glob -t --type", name) && !o.value.certain():
		r.loose = true
	case name == "-g" || name == "--glob":
		r.globs = append(r.globs, o.value.Text)
	case name == "--hidden" || name == "-.":
		r.hidden = true
	case name == "-u" || name == "--unrestricted":
		r.hidden, r.noIgnore = r.hidden || r.noIgnore, true
	case strings.HasPrefix(name, "--no-ignore"):
		r.noIgnore = true
	case name == "-t" || name == "--type":
		r.types = append(r.types, o.value.Text)
	case name == "--iglob" && !strings.HasPrefix(o.value.Text, "!"),
		listed("--type-add --glob-case-insensitive --ignore-file", name):
		r.loose = true
	}
}

// SearchOf is the access of an agent's own search tool to a folder. Those run rg, with
// hidden files, or else git grep --untracked, to which the same globs are pathspecs.
func SearchOf(folder string, globs []string, noIgnore bool) Path {
	specs := make([]Word, len(globs))
	for i, glob := range globs {
		specs[i] = known(glob)
	}
	skips := func(root string) func(string, bool) bool {
		byRipgrep := ripgrepSearch{globs: globs, hidden: true, noIgnore: noIgnore}.selection(known(folder)).skips(root)
		ignored := ripgrepSearch{hidden: true, noIgnore: noIgnore}.selection(known(folder)).skips(root)
		byPathspec := pathspecSkips(specs)(root)
		return func(rel string, dir bool) bool {
			return byRipgrep(rel, dir) && (byPathspec(rel, dir) || ignored(rel, dir))
		}
	}
	return Path{Name: folder, Access: ReadTree, selection: &selection{skips: skips}}
}

// selection follows rg's order: globs, then ignore files, then types, then whether a name is hidden.
func (r ripgrepSearch) selection(root Word) selection {
	if r.loose {
		return selection{follows: r.follows}
	}
	skips := func(resolved string) func(string, bool) bool {
		ignores := newIgnoreFiles(resolved)
		return func(rel string, dir bool) bool {
			if skipped, decided := r.byGlobs(root.Text, rel, dir); decided {
				return skipped
			}
			ignored, named := ignores.decide(filepath.Join(resolved, rel), dir)
			if ignored && !r.noIgnore {
				return true
			}
			if len(r.types) > 0 && !dir {
				return !slices.ContainsFunc(r.types, func(name string) bool {
					return ripgrepTypes[name] == "" || listed(ripgrepTypes[name], filepath.Ext(rel))
				})
			}
			return !r.hidden && (!named || ignored) && strings.HasPrefix(filepath.Base(rel), ".")
		}
	}
	return selection{skips: skips, follows: r.follows}
}

// byGlobs applies -g: the last that matches decides, even for a hidden or ignored file.
func (r ripgrepSearch) byGlobs(root, rel string, dir bool) (skipped, decided bool) {
	// A glob with a slash starts at rg's directory, from where only a plain relative root is sure to lead.
	placed := filepath.IsLocal(root) && !strings.Contains(root, "..")
	selective := false
	for _, glob := range slices.Backward(r.globs) {
		p := parseIgnorePattern(glob)
		selective = selective || !p.negated
		if tooMany := pathset.HasTooManyChoices(glob); tooMany || p.anchored && !placed {
			if p.negated {
				continue
			}
			p.anchored, p.glob = false, p.glob[strings.LastIndex(p.glob, "/")+1:]
			if tooMany || strings.Count(p.glob, "{") != strings.Count(p.glob, "}") {
				p.glob = "*"
			}
		}

		if p.matches(filepath.Join(root, rel), dir) {
			return p.negated, true
		}
	}
	return true, selective && !dir
}

var silverGrammar = valued("-G -m --ignore --ignore-dir")

// silverSearcher describes ag, which passes over hidden files unless it is told otherwise.
func silverSearcher(c *Command, words []Word) {
	args := silverGrammar.parse(words)
	plain := args.only(strings.Fields("-i -s -S -l -L -c -w -v -o -Q -F -G -m --ignore --ignore-dir --nocolor " +
		"--nogroup --numbers")...)
	c.onlyReadsIf(plain)
	chosen := selection{follows: !plain}
	if plain {
		chosen.skips = func(string) func(string, bool) bool {
			return func(rel string, _ bool) bool { return strings.HasPrefix(filepath.Base(rel), ".") }
		}
	}
	for _, root := range orHere(args.operands[min(1, len(args.operands)):]) {
		c.useTree(root, chosen)
	}
}

var diffGrammar = valued("-x --exclude -U -C -I")

var diffFlags = set("--recursive --brief --unified --new-file --color --ignore-all-space --ignore-space-change --side-by-side")

func diffTool(c *Command, words []Word) {
	args := diffGrammar.parse(words)
	c.onlyReadsIf(args.certain(diffFlags) &&
		!args.mayHave("--from-file", "--to-file", "-X", "--exclude-from", "-l", "--paginate"))
	c.mention(args.values("--from-file", "--to-file", "-X")...)
	skips := func(string) func(string, bool) bool {
		var excluded []func(string) bool
		for _, o := range args.options {
			if o.name == "-x" || o.name == "--exclude" {
				excluded = append(excluded, wildcard(o.value, false))
			}
		}
		return func(rel string, _ bool) bool {
			return slices.ContainsFunc(excluded, func(matches func(string) bool) bool { return matches(filepath.Base(rel)) })
		}
	}
	for _, operand := range args.operands {
		c.useTree(operand, selection{skips: skips, follows: true})
	}
}
