#!/bin/bash
# Installs a role or a collection from Ansible Galaxy.
set -euo pipefail
ansible-galaxy "$kind" install -- "$source"
