package sale

import "unsafe"

// Size estimates how many bytes of memory the sale takes.
func (s *Sale) Size() int {
	size := int(unsafe.Sizeof(*s)) + len(s.Title) + len(s.Description) + len(s.ImageURL) + len(s.Metadata)
	for i := range s.Items {
		size += int(unsafe.Sizeof(s.Items[i])) + len(s.Items[i].SKU) + len(s.Items[i].Name)
	}
	return size
}

// Size estimates how many bytes of memory the shop takes.
func (s *Shop) Size() int {
	return int(unsafe.Sizeof(*s)) + len(s.Name) + len(s.Description) + len(s.ImageURL)
}
