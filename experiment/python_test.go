package experiment

import "testing"

func TestPythonObjects(t *testing.T) {
	for _, c := range []struct {
		file, object string
		isLibrary    bool
	}{
		{"/home/me/python3.11/solver.py", "/home/me/python3.11/solver.py", false},
		{"<string>", "<string>", false},
		{"<frozen importlib._bootstrap>", "<frozen>", true},
		{"/usr/lib/python3.11/asyncio/events.py", "/usr/lib/python3.11", true},
		{"/usr/lib64/python3.9/threading.py", "/usr/lib64/python3.9", true},
		{"/usr/lib/python3/dist-packages/numpy/core/numeric.py", "/usr/lib/python3/dist-packages/numpy", true},
		{"/env/lib/python3.13/site-packages/six.py", "/env/lib/python3.13/site-packages/six.py", true},
	} {
		if object := pythonObject(c.file); object != c.object || IsPythonLibrary(object) != c.isLibrary {
			t.Errorf("%s is in %s, a library: %v", c.file, object, IsPythonLibrary(object))
		}
	}
}
