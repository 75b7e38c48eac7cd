package page

import (
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io/fs"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// assets are the files under web, in the form in which a page holds them.
type assets struct {
	Style template.CSS
	// ImportMap gives each module as a data URL, so that modules import each other with no bundler.
	ImportMap template.HTML
}

func loadAssets() (assets, error) {
	var style strings.Builder
	imports := map[string]string{}
	err := fs.WalkDir(web, "web", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) == ".ts" {
			return err
		}
		text, err := web.ReadFile(name)
		if path.Ext(name) == ".css" {
			style.Write(text)
			return err
		}
		specifier := "waitall" + strings.TrimPrefix(name, "web")
		text = append(text, "//# sourceURL="+specifier...)
		imports[specifier] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString(text)
		return err
	})
	if err != nil {
		return assets{}, err
	}
	importMap, err := json.Marshal(map[string]any{"imports": imports})
	return assets{template.CSS(style.String()), template.HTML(`<script type="importmap">` + string(importMap) + `</script>`)}, err
}
