package schema

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unknown stands for a part of a statement that is computed at run time.
const unknown = "…"

var (
	insertWithoutColumns = regexp.MustCompile(
		`(?i)\b(INSERT|REPLACE)(\s+IGNORE)?(\s+INTO)?\s+[\w.%\x60]+(\s+(VALUES?|SELECT|WITH)\b|\s*\(\s*SELECT\b)`)
	// The alias, if there is one, is the first group.
	selectStar = regexp.MustCompile(`(?:\b(?:SELECT|select|DISTINCT)|,)\s+(?:(\w+)\.)?\*\s*(?:,\s|FROM\b|from\b)`)
)

// A statement that goes by the positions of a table's columns breaks a running process when a newer one adds a column.
func TestStatementsNameTheirColumns(t *testing.T) {
	packages := map[string][]*ast.File{}
	positions := token.NewFileSet()
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || path == "../bin" || path == "../sql":
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		packages[filepath.Dir(path)] = append(packages[filepath.Dir(path)], file)
		return err
	}))
	require.Contains(t, packages, "../app/ledger")
	for _, files := range packages {
		for _, found := range positionalStatements(files) {
			t.Errorf("%s: name the columns in %q", positions.Position(found.at), found.text)
		}
	}

	for name, statement := range statements(t) {
		assert.False(t, isPositional(statement, statement), "name the columns in %s", name)
	}
}

func TestPositionalStatementsAreFound(t *testing.T) {
	for expression, want := range map[string]int{
		`"INSERT INTO t VALUES (?)"`:                       1,
		`"insert ignore into t\n values " + rows`:          1,
		`"REPLACE t VALUES (?)"`:                           1,
		`"INSERT INTO t SELECT a FROM u"`:                  1,
		`"INSERT INTO t (SELECT a FROM u)"`:                1,
		`"INSERT INTO " + table + " VALUES (?)"`:           1,
		`"" + fmt.Sprintf("INSERT INTO %s VALUES (?)", t)`: 1,
		`database.NewInsert(table, 1)`:                     1,
		`"SELECT * FROM t"`:                                1,
		`"SELECT a, t.* FROM t"`:                           1,
		`"SELECT o.*, " + more + " FROM orders o"`:         1,
		`"INSERT INTO t (a) VALUES (?)"`:                   0,
		`"INSERT INTO t SET a = ?"`:                        0,
		`database.NewInsert(table+" (a)", 1)`:              0,
		`"SELECT COUNT(*), a * b FROM t"`:                  0,
		`"SELECT o.* FROM (SELECT a FROM orders) o"`:       0,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", `package p; const table = "t"; var _ = `+expression, 0)
		require.NoError(t, err)
		assert.Len(t, positionalStatements([]*ast.File{file}), want, expression)
	}
}

// isPositional allows "alias.*" where the context defines that alias as a subquery, which names its own columns.
func isPositional(statement, context string) bool {
	for _, match := range selectStar.FindAllStringSubmatch(statement, -1) {
		if alias := match[1]; alias == "" || !regexp.MustCompile(`\) (AS )?`+alias+`\b`).MatchString(context) {
			return true
		}
	}
	return insertWithoutColumns.MatchString(statement)
}

type sourceText struct {
	at   token.Pos
	text string
}

func positionalStatements(files []*ast.File) (found []sourceText) {
	known := constantsOf(files)
	for _, file := range files {
		texts := known.textsIn(file)
		var context strings.Builder
		for _, t := range texts {
			context.WriteString(t.text + "\n")
		}
		for _, t := range texts {
			if isPositional(t.text, context.String()) {
				found = append(found, t)
			}
		}
	}
	return found
}

// constants are the definitions of a package's constants, by name.
type constants map[string]ast.Expr

func constantsOf(files []*ast.File) constants {
	known := constants{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				for _, spec := range group.Specs {
					definition := spec.(*ast.ValueSpec)
					for i, value := range definition.Values {
						known[definition.Names[i].Name] = value
					}
				}
			}
		}
	}
	return known
}

// textsIn returns each string in a file, with the parts of a concatenation joined.
func (c constants) textsIn(file *ast.File) (texts []sourceText) {
	joined := map[ast.Expr]bool{}
	for node := range ast.Preorder(file) {
		expression, ok := node.(ast.Expr)
		if !ok {
			continue
		}
		if sum, ok := expression.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
			joined[sum.X], joined[sum.Y] = true, true
		}
		if _, isName := expression.(*ast.Ident); isName || joined[expression] {
			continue
		}
		if text := c.evaluate(expression); text != unknown {
			texts = append(texts, sourceText{node.Pos(), text})
		}
	}
	return texts
}

func (c constants) evaluate(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return text
		}
	case *ast.Ident:
		return c.evaluate(c[e.Name])
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return c.evaluate(e.X) + c.evaluate(e.Y)
		}
	case *ast.CallExpr:
		// database.NewInsert builds a statement from a table and its columns.
		if function, ok := e.Fun.(*ast.SelectorExpr); ok && function.Sel.Name == "NewInsert" {
			return "INSERT INTO " + c.evaluate(e.Args[0]) + " VALUES"
		}
	}
	return unknown
}
