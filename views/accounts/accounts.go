// Package accounts holds the pages for signing in, for one's own account, and for admins.
package accounts
