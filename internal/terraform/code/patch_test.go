package code_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

func draft(t *testing.T, varFiles ...string) *code.Draft {
	t.Helper()
	d, err := code.ReadDraft(t.Context(), blob.Finder{}, code.Root{Folder: "code", VarFiles: varFiles})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// change takes a dotted path, in which 0 is an index, and the JSON of a value.
func change(op code.Op, dotted, value string) *code.Change {
	c := &code.Change{Op: op, Value: code.FromJSON(value)}
	for name := range strings.SplitSeq(dotted, ".") {
		step := cty.StringVal(name)
		if name == "0" {
			step = cty.Zero
		}
		c.Path = append(c.Path, step)
	}
	return c
}

// block writes a block of some lines.
func block(header string, lines ...string) string {
	return header + " {\n  " + strings.Join(lines, "\n  ") + "\n}\n"
}

func queue(name string, lines ...string) string {
	return block(`resource "aws_sqs_queue" "`+name+`"`, lines...)
}

func TestPatch(t *testing.T) {
	const (
		a        = "aws_sqs_queue.a"
		eachOfXY = `for_each = toset(["x", "y"])`
		manifest = `{"Modules":[{"Key":"m","Source":"acme/q/aws","Dir":".terraform/modules/m"}]}`
	)
	delay := change(code.Set, "delay_seconds", "9")
	shared := block("locals", "delay = 1") + queue("a", "delay_seconds = local.delay")
	remote := map[string]string{
		"main.tf": block(`module "m"`, `source = "acme/q/aws"`), "modules.json": manifest,
		".terraform/modules/m/main.tf": `variable "delay" { default = 1 }` + "\n" + queue("a", "delay_seconds = var.delay", "max_message_size = 1024"),
	}
	rules := block(`resource "aws_security_group" "a"`, `dynamic "ingress" {`, `  for_each = local.rules`, `  content {`,
		`    protocol  = "tcp"`, `    from_port = ingress.value.port`, `  }`, `}`)
	for _, c := range []struct {
		name, main    string
		files         map[string]string
		address       string
		change        *code.Change // nil drops the instance
		want, refusal string
	}{
		{name: "a literal keeps its comment", main: queue("a", "delay_seconds = 1 # why"), address: a, change: delay, want: "delay_seconds = 9 # why"},
		{name: "a local", main: shared, address: a, change: delay, want: "delay = 9\n"},
		{name: "a shared local", main: shared + queue("b", "delay_seconds = local.delay"), address: a, change: delay, want: "delay_seconds = 9"},
		{
			name: "a local that an unknown value is made from", address: a, change: delay, want: "delay_seconds = 9",
			main: shared + block(`resource "helm_release" "b"`, `values = templatefile("x", { d = local.delay })`),
		},
		{
			name: "a local that a module's unknown output is made from", address: a, change: delay, want: "delay_seconds = 9",
			main:  shared + block(`module "m"`, `source = "./m"`, "d = local.delay") + queue("b", "policy = module.m.text"),
			files: map[string]string{"m/main.tf": `variable "d" {}` + "\n" + block(`output "text"`, `value = templatefile("x", { d = var.d })`)},
		},
		{
			name: "a value that a validation refuses", address: a, change: delay, want: "delay_seconds = 9",
			main: block(`variable "d"`, "default = 1", "validation {", "  condition = var.d < 5", "}") + queue("a", "delay_seconds = var.d"),
		},
		{name: "one of for_each", main: queue("a", eachOfXY), address: a + `["x"]`, change: delay, want: `delay_seconds = each.key == "x" ? 9 : null`},
		{name: "a block on one line", main: `resource "aws_sqs_queue" "a" { name = "a" }` + "\n", address: a, change: delay, want: "  delay_seconds = 9\n}"},
		{name: "Windows line ends", main: "resource \"aws_sqs_queue\" \"a\" {\r\n}\r\n", address: a, change: delay, want: "{\r\n  delay_seconds = 9\r\n}"},
		{name: "untidy lines stay", main: "locals {\n x=1\n}\n" + queue("a", "delay_seconds = 1"), address: a, change: delay, want: "\n x=1\n"},
		{
			name: "text stays text", main: queue("a", "tags = {", `  a = "b" # why`, "}"), address: a,
			change: change(code.Set, "tags.x y", `"${file(\"a\")} %{if}"`), want: `# why` + "\n" + `    "x y" = "$${file(\"a\")} %%{if}"`,
		},
		{
			name: "a document in a heredoc", main: queue("a", "policy = <<-EOT", `  {"a": 1}`, "EOT", `name = "a"`), address: a,
			change: change(code.Set, "policy", `"{\"a\":2}"`), want: "policy = jsonencode({ a = 2 })\n",
		},
		{
			name: "an entry behind a for expression", address: a + `["x"]`, change: delay, want: `{ name = "x", delay = 9 }`,
			main: block("locals", `all = [{ name = "x", delay = 1 }, { name = "y", delay = 1 }]`) +
				queue("a", "for_each = { for q in local.all : q.name => q }", "delay_seconds = each.value.delay"),
		},
		{
			name: "a rule of a dynamic block", main: block("locals", "rules = [{ port = 443 }]") + rules, address: "aws_security_group.a",
			change: change(code.Add, "ingress", `{"protocol":"tcp","from_port":22}`), want: "[{ port = 443 }, { port = 22 }]",
		},
		{
			name: "a rule that a dynamic block cannot give", main: block("locals", "rules = [{ port = 443 }]") + rules, address: "aws_security_group.a",
			change: change(code.Add, "ingress", `{"protocol":"udp","from_port":53}`), want: "  ingress {\n    from_port = 53",
		},
		{
			name: "a rule less", main: block("locals", "rules = [", "  { port = 443 },", "  { port = 22 }, # office", "]") + rules, address: "aws_security_group.a",
			change: change(code.Remove, "ingress", `{"protocol":"tcp","from_port":22}`), want: "{ port = 443 },\n  ]",
		},
		{
			name: "a block that a variable brings about", address: "aws_lambda_function.a", change: change(code.Set, "tracing_config.0.mode", `"Active"`),
			main: block(`variable "mode"`, "default = null") + block(`resource "aws_lambda_function" "a"`, `dynamic "tracing_config" {`,
				`  for_each = var.mode == null ? [] : [var.mode]`, `  content {`, `    mode = tracing_config.value`, `  }`, `}`),
			want: `default = "Active"`,
		},
		{
			name: "one instance of a local module", address: `module.m["x"].` + a, change: delay, want: `var.name == "x" ? 9 : 1`,
			main:  block(`module "m"`, `source = "./m"`, eachOfXY, "name = each.key"),
			files: map[string]string{"m/main.tf": `variable "name" {}` + "\n" + queue("a", "delay_seconds = 1")},
		},
		{name: "an input of a remote module", files: remote, address: "module.m." + a, change: delay, want: "delay  = 9"},
		{name: "no such input", files: remote, address: "module.m." + a, change: change(code.Set, "max_message_size", "9"), refusal: "no input"},
		{name: "a computed value", main: queue("a", `delay_seconds = file("x")`), address: a, change: delay, refusal: "computed"},
		{
			name: "a value that another instance reads", address: a, change: delay, refusal: "also change aws_sqs_queue.b",
			main: queue("a", "delay_seconds = 1") + queue("b", "delay_seconds = aws_sqs_queue.a.delay_seconds"),
		},
		{name: "drop a key", main: queue("a", eachOfXY), address: a + `["x"]`, want: `toset(["y"])`},
		{name: "drop by a switch", main: block("locals", "on = true") + queue("a", "count = local.on ? 1 : 0"), address: a + "[0]", want: "on = false"},
		{name: "drop what would renumber others", main: queue("a", "count = 3"), address: a + "[1]", refusal: "also change"},
		{name: "drop what is referred to", main: queue("a", `name = "a"`) + queue("b", "depends_on = [aws_sqs_queue.a]"), address: a, refusal: "refers to it"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{"main.tf": c.main}
			maps.Copy(files, c.files)
			writeCode(t, files)
			patched, err := patchOrDrop(draft(t), c.address, c.change)
			if err != nil || c.refusal != "" {
				if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
					t.Fatalf("the error is %v, want %q", err, c.refusal)
				}
				return
			}
			if got := string(patched.Revised()[0].New); !strings.Contains(got, c.want) {
				t.Errorf("want %q in:\n%s", c.want, got)
			}
		})
	}
}

func patchOrDrop(d *code.Draft, address string, c *code.Change) (*code.Draft, error) {
	if c == nil {
		return d.Drop(address, code.Bystanders{})
	}
	return d.Patch(address, *c, code.Bystanders{})
}

func TestSecrecy(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		want       code.Secrecy // of line 2
	}{
		"a later name on the line": {"a.tf", block("locals", `b = { memory = 128, password = "x" }`), code.Secret},
		"an environment":           {"a.tf", block("locals", `variables = { STRIPE = "x" }`), code.Secret},
		"a sensitive argument":     {"a.tf", block(`resource "aws_ssm_parameter" "p"`, `value = "x"`), code.Secret},
		"a password's source":      {"a.tf", block("locals", `a = "x"`, "b = local.a", "password = local.b"), code.Secret},
		"a comment":                {"a.tf", block("locals", `# db_pass = "x"`), code.Secret},
		"a script":                 {"terraform.tfvars", "user_data = <<E\nlogin x\nE\n", code.Secret},
		"a sensitive variable":     {"terraform.tfvars", "\ndb = 1234\n", code.Secret},
		"text in a variable file":  {"terraform.tfvars", "\nsize = \"small\"\n", code.Doubtful},
		"a plain argument":         {"a.tf", queue("a", `name = "jobs"`), code.Public},
		"a reference":              {"a.tf", block("locals", "password = var.db"), code.Public},
	} {
		t.Run(name, func(t *testing.T) {
			writeCode(t, map[string]string{"main.tf": block(`variable "db"`, "sensitive = true"), c.file: c.text})
			if got := draft(t).Secrecy(filepath.Join("code", c.file))[2]; got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestPatchSparesAnotherState(t *testing.T) {
	writeCode(t, map[string]string{
		"main.tf":     block(`variable "delay"`, "default = 1") + queue("a", "delay_seconds = var.delay"),
		"prod.tfvars": "", "test.tfvars": "",
	})
	others := code.Bystanders{States: map[string]*code.Draft{"test": draft(t, "test.tfvars")}}
	patched, err := draft(t, "prod.tfvars").Patch("aws_sqs_queue.a", *change(code.Set, "delay_seconds", "9"), others)
	if err != nil {
		t.Fatal(err)
	}
	if got := patched.Revised(); len(got) != 1 || got[0].Path != "prod.tfvars" || string(got[0].New) != "delay = 9\n" {
		t.Errorf("revised %q", got)
	}
}
