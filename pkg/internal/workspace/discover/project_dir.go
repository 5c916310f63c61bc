package discover

// ProjectDir returns the folder of the project that contains path.
func (w *Workspace) ProjectDir(path string) string { return w.layout().projectOf(path) }

func (w *Workspace) loadsProject(dir string) bool {
	return w.Request.OnlyProject == "" || w.Request.OnlyProject == dir
}
