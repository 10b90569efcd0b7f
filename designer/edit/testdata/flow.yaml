{
  "tosca_definitions_version": "tosca_2_0",
  "imports": [{"profile": "org.oasis-open.simple:2.0"}],
  "service_template": {
    "node_templates": {
      "vm": {"type": "Compute"}, # the only machine
      "site": {
        "type": "WebApplication",
        "properties": {"context_root": "\/"},
        "requirements": [{"host": "httpd"}]
      },
      "httpd": {"type": "WebServer", "requirements": [{"host": "vm"}]}
    }
  }
}
