"""What runs inside the image that ../Dockerfile builds."""
