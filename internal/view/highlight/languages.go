package highlight

import (
	"path"
	"strings"
	"sync"
)

type language struct {
	// names holds its names in Markdown, its files' extensions, and whole names of files.
	names               string
	keywords, constants string
	// enclosures are tried in order, so one that begins with another's opening comes first.
	enclosures []enclosure
	// keys is for "key = value" and "key: value", and tags for "<tag>".
	keys, tags, ignoresCase bool

	words map[string]Class
}

// enclosure is a kind of comment or string. One with no end runs to the end of its line.
type enclosure struct {
	begin, end          string
	class               Class
	escapes, spansLines bool
	// needsSpace tells a comment from "$#", and notInWord a quote from an apostrophe.
	needsSpace, notInWord bool
	// longest, if set, tells a character from a quote that stands alone, as in Rust's lifetimes.
	longest int
}

// ForFile returns a scanner for the language that a file's name suggests.
func ForFile(name string) Scanner {
	name = path.Base(name)
	if whole := ForLanguage(name); whole.language != nil {
		return whole
	}
	return ForLanguage(strings.TrimPrefix(path.Ext(name), "."))
}

// ForLanguage returns a scanner for a language as a Markdown fence names it.
func ForLanguage(name string) Scanner { return Scanner{language: byName()[strings.ToLower(name)]} }

var byName = sync.OnceValue(func() map[string]*language {
	index := map[string]*language{}
	for _, l := range languages() {
		l.words = map[string]Class{}
		for word := range strings.FieldsSeq(l.keywords) {
			l.words[word] = Keyword
		}
		for word := range strings.FieldsSeq("true false " + l.constants) {
			l.words[word] = Constant
		}
		for name := range strings.FieldsSeq(l.names) {
			index[name] = l
		}
	}
	return index
})

func languages() []*language {
	comment := func(begin, end string) enclosure {
		return enclosure{begin: begin, end: end, class: Comment, spansLines: end != ""}
	}
	long := func(quote string) enclosure {
		return enclosure{begin: quote, end: quote, class: String, spansLines: true}
	}
	var (
		slashes, block, dashes = comment("//", ""), comment("/*", "*/"), comment("--", "")

		hash      = enclosure{begin: "#", class: Comment, needsSpace: true}
		double    = enclosure{begin: `"`, end: `"`, class: String, escapes: true}
		single    = enclosure{begin: "'", end: "'", class: String, escapes: true}
		quoted    = enclosure{begin: "'", end: "'", class: String, notInWord: true}
		character = enclosure{begin: "'", end: "'", class: String, escapes: true, notInWord: true, longest: 5}

		likeC    = []enclosure{slashes, block, long(`"""`), double, character}
		scripted = []enclosure{hash, long(`"""`), long("'''"), double, single}
	)
	const flow = "if else for while do switch case default break continue return "
	const objects = flow + "class enum interface new try catch finally throw import public private protected static this "

	return []*language{
		{names: "go golang", enclosures: []enclosure{slashes, block, long("`"), double, character}, constants: "nil iota",
			keywords: "if else for switch case default break continue return chan const defer fallthrough func go goto import " +
				"interface map package range select struct type var"},
		{names: "js jsx mjs cjs javascript ts tsx mts cts typescript", constants: "null undefined NaN",
			enclosures: []enclosure{slashes, block, long("`"), double, single},
			keywords: objects + "abstract as async await const declare delete export extends from function implements in " +
				"instanceof keyof let namespace of readonly satisfies super type typeof var void yield"},
		{names: "py pyi python python3 star starlark bzl", enclosures: scripted, constants: "None True False",
			keywords: "and as assert async await break case class continue def del elif else except finally for from global if " +
				"import in is lambda match nonlocal not or pass raise return try while with yield"},
		{names: "rs rust", enclosures: likeC, constants: "None Some Ok Err",
			keywords: "as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move " +
				"mut pub ref return self Self static struct super trait type unsafe use where while"},
		{names: "c h cc cpp cxx hh hpp c++ m mm cu", enclosures: likeC, constants: "NULL nullptr",
			keywords: objects + "auto bool char const constexpr define delete double endif extern float goto ifdef ifndef include " +
				"inline int long namespace override short signed sizeof struct template typedef typename union unsigned using virtual void"},
		{names: "java cs csharp scala groovy gradle dart", enclosures: likeC, constants: "null",
			keywords: objects + "abstract async await bool boolean const def double extends final foreach implements in instanceof " +
				"int internal long namespace object override package readonly record sealed super throws trait using val var void"},
		{names: "kt kts kotlin swift", enclosures: likeC, constants: "null nil",
			keywords: objects + "as async await companion data defer extension fun func guard in init internal is let object open " +
				"override package protocol sealed self struct super suspend throws val var when where"},
		{names: "zig", enclosures: likeC, constants: "null undefined",
			keywords: flow + "and catch comptime const defer enum errdefer error fn or orelse pub struct test try union var"},
		{names: "php", enclosures: []enclosure{slashes, block, hash, double, single}, constants: "null",
			keywords: objects + "abstract as const echo elseif extends final fn foreach function implements match namespace trait use"},
		{names: "rb ruby rake gemfile rakefile ex exs elixir", enclosures: scripted, constants: "nil",
			keywords: "alias and begin break case class def defmodule defp do else elsif end ensure fn for if import in module next " +
				"not or raise require rescue return self then unless until use when while with yield"},
		{names: "sh bash zsh fish shell console .bashrc .zshrc makefile mk make", enclosures: []enclosure{hash, double, quoted},
			keywords: "case do done elif else esac exit export fi for function if in local readonly return set then until while"},
		{names: "dockerfile containerfile", enclosures: []enclosure{hash, double, quoted},
			keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER VOLUME WORKDIR"},
		{names: "lua", enclosures: []enclosure{comment("--[[", "]]"), dashes, double, single}, constants: "nil",
			keywords: "and break do else elseif end for function goto if in local not or repeat return then until while"},
		{names: "sql", enclosures: []enclosure{dashes, block, quoted}, ignoresCase: true, constants: "null",
			keywords: "add all alter and as begin by case column commit create default delete distinct drop else end exists foreign " +
				"from group having in index inner insert into is join key left like limit not on or order primary references " +
				"returning select set table then union unique update values view when where with"},
		{names: "proto protobuf", enclosures: likeC,
			keywords: "enum import map message oneof option optional package repeated reserved returns rpc service stream syntax"},
		{names: "json jsonc jsonl json5", enclosures: []enclosure{slashes, block, double}, keys: true, constants: "null"},
		{names: "yaml yml toml ini conf cfg env properties tf hcl service", keys: true, constants: "null",
			enclosures: []enclosure{hash, long(`"""`), double, quoted}},
		{names: "css scss less", enclosures: []enclosure{block, double, quoted}, keys: true, keywords: "important import media"},
		{names: "html htm xml svg vue svelte plist", enclosures: []enclosure{comment("<!--", "-->"), double}, tags: true},
	}
}
