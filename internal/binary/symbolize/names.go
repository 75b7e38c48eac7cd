package symbolize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// language selects the rules for spelling a function's name.
type language int

const (
	languageC language = iota // also any language without rules of its own
	languageCPlusPlus
	languageFortran
	languageGo
)

// Names are cut at 1<<longestNameBits bytes, here and in logs.
const longestNameBits = 14

const regionLabel = "OpenMP region"

var (
	cloneSuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm|localalias|__uniq|specialized|[0-9]+))+$`)
	// GCC numbers outlined bodies; Clang appends a word.
	openMPSuffix = regexp.MustCompile(`^(.+?)\.(?:_omp_fn\.([0-9]+)|omp_outlined)`)

	gfortranProcedure = regexp.MustCompile(`^__([a-z][a-z0-9_]*)(?:\.[a-z0-9_]+)?_MOD_(\w+)$`)
	flangProcedure    = regexp.MustCompile(`^_Q(?:[MSF][a-z0-9_]*)*P[a-z0-9_]+$`)
	flangScope        = regexp.MustCompile(`[MFP]([a-z0-9_]+)`)
	externalProcedure = regexp.MustCompile(`^[a-z](?:[a-z0-9_]|_IP_)*_$`)
	intelScopes       = strings.NewReplacer("_mp_", "::", "_IP_", "::")
)

// functionName turns a raw symbol into the name that reports show.
func functionName(raw string, lang language) string {
	if lang == languageGo {
		return strings.TrimSuffix(raw, ".abi0")
	}
	_, region := splitOpenMP(raw)
	return sourceName(parentSymbol(raw), lang) + region
}

// parentSymbol returns the symbol of the function that a clone, a part or an outlined body was made from.
func parentSymbol(raw string) string {
	host, _ := splitOpenMP(raw)
	return cmp.Or(cloneSuffix.ReplaceAllString(host, ""), host)
}

// splitOpenMP parts the symbol of an outlined body into its function's symbol and a label.
func splitOpenMP(raw string) (host, region string) {
	match := openMPSuffix.FindStringSubmatch(raw)
	if match == nil {
		return raw, ""
	}
	return match[1], " [" + strings.TrimSpace(regionLabel+" "+match[2]) + "]"
}

// OutlinedFrom reports whether a function, by the name that it is shown with, is the body of an OpenMP region or task.
// The host is the function in which that was written, or empty if the compiler does not say.
func OutlinedFrom(function string) (host string, isOutlined bool) {
	if strings.HasPrefix(function, ".omp_outlined.") {
		return "", true
	}
	host, _, isOutlined = strings.Cut(function, " ["+regionLabel)
	return host, isOutlined
}

func sourceName(symbol string, lang language) string {
	if match := gfortranProcedure.FindStringSubmatch(symbol); match != nil {
		return match[1] + "::" + match[2]
	}
	if flangProcedure.MatchString(symbol) {
		var scopes []string
		for _, match := range flangScope.FindAllStringSubmatch(symbol, -1) {
			scopes = append(scopes, match[1])
		}
		return strings.Join(scopes, "::")
	}
	if lang == languageFortran && externalProcedure.MatchString(symbol) {
		return intelScopes.Replace(strings.TrimSuffix(symbol, "_"))
	}
	if isMangled(symbol) {
		return demangle.Filter(symbol, demangle.NoClones, demangle.MaxLength(longestNameBits))
	}
	return symbol
}

func isMangled(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "_R")
}

// betraysFortran reports whether a symbol shows that its object has Fortran code.
func betraysFortran(name string, isSourceFile bool) bool {
	if isSourceFile {
		switch strings.ToLower(filepath.Ext(name)) {
		case ".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08":
			return true
		}
		return false
	}
	for _, prefix := range []string{"_gfortran_", "_FortranA", "_QQmain", "MAIN__", "for_write_seq", "for_stop_core", "for_alloc_allocatable"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.HasPrefix(name, "__") && strings.Contains(name, "_MOD_")
}
