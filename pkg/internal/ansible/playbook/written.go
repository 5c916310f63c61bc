package playbook

// Written returns the data as a value of package value, with its templates as text.
func (d *Data) Written() any {
	if text := d.Text(); text != nil {
		return text.Source
	}
	return d.Value((*Data).Written)
}
