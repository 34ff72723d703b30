"""Optional sign-in through an OpenID Connect provider. See docs/sign-in.md."""
