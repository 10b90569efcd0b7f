#!/usr/bin/env bash
# Real OpenStack Heat behind real Keystone v3 for tests, listening on 127.0.0.1
# only, with SQLite and in-process messaging.
#
#   server.sh install     install Debian's packages (needs root; they hold no services)
#   server.sh start DIR   start with fresh databases in DIR, print KEY=VALUE lines
#   server.sh stop DIR    stop what was started in DIR
#
# There is no Nova, Cinder, Neutron, Glance, Swift, Octavia or Aodh. Their
# resource types keep Heat's own schemas and validation but create nothing: any
# image, flavor or network name is accepted, and addresses read 127.0.0.1.
# Software deployments are recorded and complete at once without running.
#
# Tests steer those stand-ins through files in $LIBRETTO_TEST_HEAT_FAULTS, each
# named STACK.RESOURCE.FAULT, with a reason as its text. STACK or RESOURCE may
# be "any".
#   fail   creating or updating the resource fails
#   hold   creating it stays in progress while the file is there
#   check  checking it fails; replacing it removes the file
#
# To check a template, POST it to $HEAT_URL/stacks/preview. $HEAT_URL/validate
# checks property names but not their values. Heat checks a property that refers
# to another resource only when the stack is created.
#
# Optional settings: HEAT_PORT and KEYSTONE_PORT (free ports by default), and
# KEYSTONE_APP_CREDENTIAL_TRUSTS=true. Heat creates a Keystone trust for every
# stack, which Keystone refuses to application credentials unless this is set.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../server-helpers.sh"

python=/usr/bin/python3 # Debian's interpreter, the one that sees Debian's packages

installed() {
  [[ $(dpkg-query -Wf '${db:Status-Status} ' python3-heat python3-keystone curl 2>/dev/null) \
    == 'installed installed installed ' ]]
}

# launch NAME ARGS...: the empty environment keeps out proxy and OS_* settings.
launch() {
  setsid env -i HOME="$dir" "$python" -I "${@:2}" </dev/null >>"$dir/$1.log" 2>&1 &
  echo $! >"$dir/$1.pid"
}

failed() { tail -n 20 "$dir/$1.log" >&2; die "$1 did not start; see $dir/$1.log"; }

request() { curl -fs --noproxy '*' --max-time 10 -H 'Content-Type: application/json' "$@"; }

# await NAME CURL_ARGS...: wait until the request succeeds.
await() {
  local deadline=$((SECONDS + 120))
  while sleep 0.2; running "$1" && ((SECONDS < deadline)); do
    request -o /dev/null "${@:2}" && return
  done
  failed "$1"
}

install() {
  installed && return
  apt-get -q update >&2
  DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends python3-heat python3-keystone curl >&2
}

write_keystone_files() {
  head -c 32 /dev/urandom | basenc --base64url -w0 >"$state/keys/0"
  cat >"$state/keystone.conf" <<END
[DEFAULT]
public_endpoint = $keystone
[database]
connection = sqlite:///$state/keystone.db
[cache]
enabled = true
backend = dogpile.cache.memory
[identity]
password_hash_rounds = 4
[token]
expiration = 86400
[fernet_tokens]
key_repository = $state/keys
[fernet_receipts]
key_repository = $state/keys
[credential]
key_repository = $state/keys
[security_compliance]
allow_insecure_application_credential_trust_escalation = ${KEYSTONE_APP_CREDENTIAL_TRUSTS:-false}
END
  cat >"$state/run_keystone.py" <<END
"""Fill a new Keystone database, then serve it."""
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from keystone import server
from keystone.cmd.bootstrap import Bootstrapper
from keystone.common.provider_api import ProviderAPIs as api
from keystone.common.sql import upgrades
from keystone.server.flask import application, core

server.configure()
upgrades.offline_sync_database_to_version()

boot = Bootstrapper()
boot.admin_username = boot.project_name = boot.admin_role_name = 'admin'
boot.admin_password = '$admin_password'
boot.region_id, boot.service_name = 'RegionOne', 'keystone'
boot.public_url = boot.internal_url = boot.admin_url = '$keystone/v3'
boot.bootstrap()

api.resource_api.create_project('$project', dict(id='$project', name='demo', domain_id='default', enabled=True))
user = api.identity_api.create_user(dict(name='demo', password='$password', domain_id='default', enabled=True))
api.assignment_api.add_role_to_user_and_project(user['id'], '$project', boot.member_role_id)
# Heat makes a user in this domain for each scaling policy.
api.resource_api.create_domain('$domain', dict(id='$domain', name='heat', enabled=True))
api.role_api.create_role('heat_stack_user', dict(id='heat_stack_user', name='heat_stack_user'))
stacks = api.identity_api.create_user(dict(name='stacks', password='$admin_password', domain_id='$domain', enabled=True))
api.assignment_api.create_grant(boot.admin_role_id, user_id=stacks['id'], domain_id='$domain')
api.catalog_api.create_service('heat', dict(id='heat', name='heat', type='orchestration', enabled=True))
api.catalog_api.create_endpoint('heat', dict(
    id='heat', service_id='heat', interface='public', region_id='RegionOne', enabled=True,
    url='$heat/v1/%(project_id)s'))

app = core.setup_app_middleware(application.application_factory('public'))
WSGIServer.request_queue_size = 128  # tests sign in together
WSGIRequestHandler.timeout = 1  # it has one thread, which an idle connection would hold
make_server('127.0.0.1', ${keystone##*:}, app).serve_forever()
END
}

write_heat_files() {
  local service_user="auth_type = password
auth_url = $keystone/v3
username = admin
password = $admin_password
user_domain_id = default"
  cat >"$state/heat.conf" <<END
[DEFAULT]
host = localhost
transport_url = fake://
num_engine_workers = 1
stack_user_domain_id = $domain
stack_domain_admin = stacks
stack_domain_admin_password = $admin_password
auth_encryption_key = $(random_hex)
plugin_dirs = $state/plugins
environment_dir = $state/none
template_dir = $state/none
[heat_all]
enabled_services = api,engine
[heat_api]
bind_host = 127.0.0.1
bind_port = ${heat##*:}
workers = 1
[database]
connection = sqlite:///$state/heat.db
[oslo_messaging_notifications]
driver = noop
[paste_deploy]
api_paste_config = $state/paste.ini
[clients_keystone]
auth_uri = $keystone
[trustee]
$service_user
[keystone_authtoken]
$service_user
project_name = admin
project_domain_id = default
www_authenticate_uri = $keystone/v3
END
  cat >"$state/paste.ini" <<'END'
[pipeline:heat-api]
pipeline = request_id faults versions auth_url auth_token context api
[filter:request_id]
paste.filter_factory = oslo_middleware.request_id:RequestId.factory
[filter:faults]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:faultwrap_filter
[filter:versions]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:version_negotiation_filter
[filter:auth_url]
paste.filter_factory = heat.common.auth_url:filter_factory
[filter:auth_token]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory
[filter:context]
paste.filter_factory = heat.common.context:ContextMiddleware_filter_factory
[app:api]
paste.app_factory = heat.common.wsgi:app_factory
heat.app_factory = heat.api.openstack.v1:API
END
  cat >"$state/plugins/no_cloud.py" <<'END'
"""Heat plugin: keep the cloud resource types' rules, drop their calls to a cloud."""
import time
import uuid
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

from heat.common import exception, plugin_loader
from heat.engine import plugin_manager
from heat.engine.clients.os.nova import NovaClientPlugin
from heat.engine.resources import openstack
from heat.engine.resources.openstack.heat import software_deployment
from oslo_messaging._drivers import impl_fake

SERVICES = ('nova', 'cinder', 'neutron', 'glance', 'swift', 'octavia', 'aodh')
ACTIONS = ('update', 'delete', 'suspend', 'resume', 'check')
ADDRESS = '127.0.0.1'
FAULTS = Path(__file__).parent.parent / 'faults'
ATTRIBUTES = {
    'first_address': ADDRESS,
    'floating_ip_address': ADDRESS,
    'vip_address': ADDRESS,
    'vip_port_id': 'vip-port',
    'networks': {'private': [ADDRESS]},
    'fixed_ips': [{'ip_address': ADDRESS}],
}

# In-process messaging looks for work every 50 ms, which is most of a test's time.
impl_fake.time = SimpleNamespace(time=time.time, sleep=lambda seconds: time.sleep(seconds / 5))

# What validating a server would ask of Nova.
NovaClientPlugin.get_max_microversion = lambda self: '2.93'
NovaClientPlugin.absolute_limits = lambda self: {'maxServerMeta': 128}


def nothing(*args, **kwargs):
    return None


def yes(*args, **kwargs):
    return True


def faults(resource, kind):
    stack = resource.stack.name
    # The stack of a group's member is named after the one that it is in.
    return [file for name in (resource.name, 'any') for file in FAULTS.glob(f'*.{name}.{kind}')
            if stack.startswith(file.name.split('.')[0]) or file.name.startswith('any.')]


def fail_on(resource, kind):
    for file in faults(resource, kind):
        raise exception.Error(file.read_text())


def stand_in(real):
    class StandIn(real):
        @classmethod
        def is_service_available(cls, context):
            return True, None

        def translate_properties(self, properties, *args, **kwargs):
            super().translate_properties(properties, client_resolve=False)

        def handle_create(self):
            fail_on(self, 'fail')
            for file in faults(self, 'check'):
                file.unlink()
            self.resource_id_set(str(uuid.uuid4()))

        def handle_update(self, *args, **kwargs):
            fail_on(self, 'fail')

        def handle_check(self):
            fail_on(self, 'check')

        def check_create_complete(self, *args):
            return not faults(self, 'hold')

        def _resolve_attribute(self, name):
            return ATTRIBUTES.get(name, self.properties.get(name))

        handle_delete = handle_suspend = handle_resume = nothing
        prepare_for_replace = restore_prev_rsrc = _show_resource = _validate_image_flavor = nothing
        needs_replace_failed = yes

    for action in ACTIONS:
        setattr(StandIn, f'check_{action}_complete', yes)
    return StandIn


def unsignalled(real):
    class Unsignalled(real):
        _signal_transport_none = yes
        _signal_transport_cfn = _signal_transport_heat = nothing
        _signal_transport_temp_url = _signal_transport_zaqar = nothing

    return Unsignalled


class AnyName:
    validate = yes


def constraint_mapping():
    names = entry_points(group='heat.constraints').names
    return {name: AnyName for name in names if name.split('.')[0] in SERVICES}


def resource_mapping():
    mapping = plugin_manager.PluginMapping(['available_resource', 'resource'])
    types = {}
    for module in plugin_loader.load_modules(openstack):
        for name, real in mapping.load_from_module(module).items():
            if name.split('::')[1].lower() in SERVICES:
                types[name] = stand_in(real)
            elif issubclass(real, software_deployment.SoftwareDeployment):
                types[name] = unsignalled(real)
    return types
END
}

random_hex() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

start() {
  installed || die "run 'server.sh install' first"
  if running keystone || running heat; then die "already running in $dir"; fi
  trap stop EXIT
  umask 077

  local state=$dir/heat-state
  local keystone=http://127.0.0.1:${KEYSTONE_PORT:-$(free_port 26000)}
  local heat=http://127.0.0.1:${HEAT_PORT:-$(free_port 28000)}
  local project domain password admin_password token
  project=$(random_hex) domain=$(random_hex) password=$(random_hex) admin_password=$(random_hex)
  rm -rf "$state" "$dir"/{keystone,heat}.log
  mkdir -p "$state"/{keys,plugins,faults,none}
  write_keystone_files
  write_heat_files
  # Without write-ahead logging, Keystone's own reads lock out its writes.
  "$python" -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute("pragma journal_mode=wal")' \
    "$state/keystone.db"

  launch keystone "$state/run_keystone.py" --config-file "$state/keystone.conf"
  launch heat -c 'from heat.cmd.manage import main; main()' --config-file "$state/heat.conf" db_sync
  wait $! || failed heat
  launch heat -c 'from heat.cmd.all import main; main()' --config-file "$state/heat.conf"

  await keystone "$keystone/v3"
  token=$(request -o /dev/null -w '%header{x-subject-token}' "$keystone/v3/auth/tokens" -d @- <<END
{"auth": {"scope": {"project": {"id": "$project"}}, "identity": {"methods": ["password"],
  "password": {"user": {"name": "demo", "domain": {"id": "default"}, "password": "$password"}}}}}
END
  ) || failed keystone
  await heat -H "X-Auth-Token: $token" "$heat/v1/$project/stacks"

  cat >"$dir/clouds.yaml" <<END
clouds:
  test:
    region_name: RegionOne
    auth: {auth_url: "$keystone/v3", username: demo, password: "$password", project_name: demo}
END

  trap - EXIT
  tee "$dir/heat.env" <<END
LIBRETTO_TEST_CLOUDS=$dir/clouds.yaml
LIBRETTO_TEST_HEAT_FAULTS=$state/faults
HEAT_URL=$heat/v1/$project
HEAT_TOKEN=$token
END
}

# The databases are not reused, so nothing needs an orderly shutdown.
stop() {
  local name
  for name in heat keystone; do
    if running "$name"; then kill -KILL "$(<"$dir/$name.pid")" || true; fi
    while running "$name"; do sleep 0.1; done
    rm -f "$dir/$name.pid"
  done
}

case ${1:-}:$# in
  install:1) install ;;
  start:2) mkdir -p "$2"; dir=$(realpath "$2"); start ;;
  stop:2) dir=$(realpath -m "$2"); stop ;;
  *) die "usage: server.sh install | start DIR | stop DIR" ;;
esac
