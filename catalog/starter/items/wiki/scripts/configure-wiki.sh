#!/bin/bash
# Connects MediaWiki to its database, and fills that the first time. It runs
# again when a setting changes, and on each web machine that is added.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf %s "$database_password" >"$work/database"
printf %s "$admin_password" >"$work/admin"

# The installer keeps the tables and the account that it finds. It can fail while another machine is making them.
rm -f /etc/mediawiki/LocalSettings.php
for attempt in 1 2 3 4 5; do
  php /var/lib/mediawiki/maintenance/install.php --confpath "$work" --scriptpath /mediawiki \
    --dbserver "$database_address" --dbname wiki --dbuser wiki --dbpassfile "$work/database" \
    --server "http://$address" --lang "$language" --passfile "$work/admin" Wiki Admin && break
  ((attempt < 5)) || exit 1
  sleep $((5 + RANDOM % 20))
done

# PHP quotes the values itself. All machines get one key, and share their sessions through the database.
php >>"$work/LocalSettings.php" <<'PHP'
<?php
$settings = [
  'wgSitename' => getenv('title'),
  'wgSecretKey' => hash('sha256', 'sessions ' . getenv('database_password')),
  'wgSessionCacheType' => 1, // CACHE_DB
  "wgGroupPermissions['*']['read']" => strtolower(getenv('public')) === 'true',
  "wgGroupPermissions['*']['edit']" => false,
  "wgGroupPermissions['*']['createaccount']" => false,
];
foreach ($settings as $name => $value) {
  echo "\$$name = ", var_export($value, true), ";\n";
}
PHP
install -m 640 -g www-data "$work/LocalSettings.php" /etc/mediawiki/LocalSettings.php
systemctl reload apache2
