#!/bin/sh
# Installs test tools, unless they are there already, as commands in
# ${XDG_CACHE_HOME:-$HOME/.cache}/driftledger/bin. The AWS provider is no command: beside bin is
# plugins, the folder to give `terraform init -plugin-dir`. Chromium is the system's, on PATH.
set -eu

tools=${XDG_CACHE_HOME:-$HOME/.cache}/driftledger
moto_version=5.2.1
lint_version=2.12.2
terraform_version=1.15.5
opentofu_version=1.11.5
terragrunt_version=1.0.6
provider_version=6.46.0
tflint_version=0.62.1
goreleaser_version=2.11.2
actionlint_version=1.7.12
duckdb_version=1.5.1
emulator_version=v0.0.0-20261030222936-bef5c4ba774d
known="moto, lambda-emulator, golangci-lint, terraform, opentofu, terragrunt, terraform-provider-aws, tflint, duckdb, chromium, goreleaser, actionlint"

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

# fetch FOLDER NAME=VERSION PACKAGE... installs packages from conda-forge, unless the first is there
# at that version. Not every program knows its own version, but the record of its package does.
fetch() {
	prefix=$tools/$1
	shift
	if ! ls "$prefix/conda-meta/${1%=*}-${1#*=}-"* >/dev/null 2>&1; then
		command -v micromamba >/dev/null ||
			fail "$1 is missing, and so is micromamba, which installs it: see https://mamba.readthedocs.io"
		echo "installing $* in $prefix" >&2
		rm -rf "$prefix"
		micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
			fail "could not install $* from conda-forge"
	fi
}

# conda FOLDER COMMAND NAME=VERSION PACKAGE... fetches packages, and links one of their commands.
conda() {
	folder=$1 program=$2
	shift 2
	fetch "$folder" "$@"
	ln -sf "$tools/$folder/bin/$program" "$tools/bin/$program"
}

# debian PACKAGE installs a package of the system's, which only root can.
debian() {
	if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
		fail "$1 is not on PATH: install it with your package manager, as in \`sudo apt-get install $1\`"
	fi
	echo "installing $1 with apt-get" >&2
	{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1"; } ||
		fail "could not install $1 with apt-get"
}

[ $# -gt 0 ] || fail "name the tools to install: $known"
mkdir -p "$tools/bin"
for tool; do
	case $tool in
	moto)
		moto_server --help >/dev/null 2>&1 ||
			conda moto moto_server "moto=$moto_version" flask flask-cors jsonpath-ng
		;;
	lambda-emulator)
		command -v go >/dev/null || fail "go is missing: see https://go.dev/dl"
		go version -m "$tools/bin/aws-lambda-rie" 2>/dev/null | grep -qF "$emulator_version" ||
			GOBIN=$tools/bin go install "github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$emulator_version"
		;;
	golangci-lint) conda lint golangci-lint "golangci-lint=$lint_version" ;;
	terraform) conda terraform terraform "terraform=$terraform_version" ;;
	opentofu) conda opentofu tofu "opentofu=$opentofu_version" ;;
	terragrunt) conda terragrunt terragrunt "terragrunt=$terragrunt_version" ;;
	terraform-provider-aws)
		fetch terraform-provider-aws "terraform-provider-aws=$provider_version"
		ln -sfn "$tools/terraform-provider-aws/plugins" "$tools/plugins"
		;;
	tflint) conda tflint tflint "tflint=$tflint_version" ;;
	goreleaser) conda goreleaser goreleaser "goreleaser=$goreleaser_version" ;;
	actionlint) conda actionlint actionlint "actionlint=$actionlint_version" ;;
	duckdb) conda duckdb duckdb "duckdb-cli=$duckdb_version" ;;
	chromium) command -v chromium >/dev/null || debian chromium ;;
	*) fail "unknown tool $tool: choose from $known" ;;
	esac
done
