// Package convert translates between the types of package sale and their public form in the API and in events.
package convert
