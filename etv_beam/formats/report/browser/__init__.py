"""What runs in the browser. `bundle` puts these files into `report.html`."""
