package code

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// placeholder stands in generated code for an interpolation that is unknown. As a reference, it leads nowhere.
const placeholder = "driftledger_unknown_value"

var machinePath = regexp.MustCompile(`/?` + machineMark + `[^"\s]*`)

// generated is a file that Terragrunt writes before it runs Terraform.
type generated struct {
	settings cty.Value // an object of path, if_exists, disable and contents
	header   hcl.Range
}

// generates gives the files by their labels, and whether those are all.
func (c *config) generates() (map[string]generated, bool) {
	all := map[string]generated{}
	_, missing := c.missing()
	for _, file := range c.merged() {
		asArgument := file.argument(file.syntax, "generate")
		missing = missing || !asArgument.IsKnown()
		for label, settings := range members(asArgument) {
			all[label] = generated{settings, file.syntax.Attributes["generate"].NameRange}
		}
		for _, block := range file.blocks("generate") {
			settings := map[string]cty.Value{"contents": file.contents(block.Body)}
			for _, name := range [...]string{"path", "if_exists", "disable"} {
				settings[name] = file.argument(block.Body, name)
			}
			all[strings.Join(block.Labels, ".")] = generated{cty.ObjectVal(settings), block.DefRange()}
		}
	}
	return all, !missing
}

func (c *config) generateValue() cty.Value {
	files, complete := c.generates()
	if !complete {
		return unknown
	}
	all := map[string]cty.Value{}
	for label, file := range files {
		all[label] = file.settings
	}
	return cty.ObjectVal(all)
}

// contents gives a generate block's text, with the placeholder for each interpolation that is unknown.
// A provider's role from get_env then leaves its default_tags known.
func (c *config) contents(b *hclsyntax.Body) cty.Value {
	template, ok := nativeBody(b).arguments["contents"].(*hclsyntax.TemplateExpr)
	if !ok {
		return c.argument(b, "contents")
	}
	var text strings.Builder
	for _, part := range template.Parts {
		piece, known := asText(c.scope.evaluate(part, nil))
		if !known {
			piece = placeholder
		}
		text.WriteString(piece)
	}
	return cty.StringVal(text.String())
}

func (g generated) setting(name string) cty.Value {
	if !g.settings.IsKnown() {
		return unknown
	}
	value, _ := member(g.settings, name)
	return value
}

// text gives the file's content, or nil if it is not known well enough to be parsed.
func (g generated) text(name string) []byte {
	contents, known := asText(g.setting("contents"))
	if !known {
		return nil
	}
	text := asReferences([]byte(machinePath.ReplaceAllString(contents, placeholder)))
	if _, faults := parse(name, text); faults.HasErrors() {
		return nil
	}
	return append(text, '\n')
}

// asReferences makes each placeholder an expression, also where it stands in a string or as a key.
func asReferences(text []byte) []byte {
	if !bytes.Contains(text, []byte(placeholder)) {
		return text
	}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	var written []byte
	end := 0
	for _, token := range tokens {
		reference := "(" + placeholder + ")"
		if token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit {
			reference = "${" + placeholder + "}"
		}
		written = append(written, text[end:token.Range.Start.Byte]...)
		written = append(written, bytes.ReplaceAll(token.Bytes, []byte(placeholder), []byte(reference))...)
		end = token.Range.End.Byte
	}
	return written
}

// withGenerated is Files as they would be once Terragrunt had written its own.
type withGenerated struct {
	Files
	texts map[string][]byte // by location
}

func (w withGenerated) Open(ctx context.Context, name string) (io.ReadCloser, time.Time, error) {
	if text, ok := w.texts[name]; ok {
		return io.NopCloser(bytes.NewReader(text)), time.Time{}, nil
	}
	return w.Files.Open(ctx, name)
}
