"""Well-known names: which are the same sort of thing, and which lie within another."""

from recollect.claims.words import split_words, terms

_SORTS = {
    "store": """postgres postgresql mysql mariadb sqlite oracle sql_server mongodb mongo dynamodb
        cassandra cockroachdb couchdb firestore aurora spanner supabase redis memcached valkey
        dragonfly snowflake bigquery redshift clickhouse databricks duckdb s3 gcs minio r2""",
    "queue": "kafka rabbitmq nats sqs pulsar kinesis activemq redpanda",
    "search": "elasticsearch opensearch solr algolia meilisearch typesense vespa",
    "host": """aws gcp azure google_cloud heroku vercel netlify fly.io digitalocean hetzner linode
        render cloudflare ovh ec2 ecs eks gke fargate cloud_run kubernetes nomad""",
    "ci": """jenkins circleci travis buildkite teamcity github_actions gitlab_ci drone bamboo
        argo_cd spinnaker""",
    "forge": "github gitlab bitbucket gitea forgejo",
    "provisioning": "terraform pulumi cloudformation opentofu cdk ansible puppet",
    "monitoring": """datadog grafana prometheus splunk loki new_relic honeycomb nagios zabbix
        cloudwatch sentry rollbar kibana""",
    "paging": "pagerduty opsgenie",
    "proxy": "nginx haproxy caddy traefik envoy",
    "language": """python java go golang rust ruby php typescript javascript kotlin swift scala
        elixir erlang c++ c# perl haskell clojure node node.js""",
    "front end": "react vue angular svelte ember jquery next.js nuxt flutter react_native",
    "back end": "django flask fastapi rails laravel express spring",
    "bundler": "webpack vite rollup esbuild parcel",
    "packages": "npm yarn pnpm bun pip poetry uv pipenv conda maven gradle bazel",
    "testing": "jest vitest mocha pytest unittest cypress playwright selenium",
    "editor": "vim neovim emacs vs_code vscode helix zed sublime intellij pycharm cursor",
    "shell": "bash zsh fish",
    "browser": "chrome firefox safari edge brave opera vivaldi",
    "system": "windows linux macos ubuntu debian fedora arch nixos centos alpine",
    "phone": "iphone android pixel galaxy oneplus fairphone",
    "laptop": "macbook thinkpad chromebook xps mac",
    "chat": "slack teams discord mattermost zulip whatsapp signal telegram",
    "calls": "zoom google_meet webex skype",
    "tracker": "jira linear trello asana clickup basecamp youtrack todoist",
    "notes": "notion confluence obsidian evernote onenote logseq roam",
    "mail": "gmail outlook fastmail protonmail hotmail",
    "mailer": "sendgrid mailgun postmark ses mailchimp",
    "payments": "stripe paypal adyen braintree paddle",
    "sign-in": "auth0 okta keycloak cognito",
    "passwords": "1password lastpass bitwarden keepass",
    "design": "figma sketch penpot",
    "music": "spotify apple_music tidal deezer",
    "department": "marketing sales finance engineering hr legal support product operations qa",
    "plan": "premium pro plus basic enterprise unlimited",
    "carrier": "verizon t-mobile at&t vodafone o2",
}
_MATERIALS = {"shell", "language", "front end", "back end"}
_SIDE_BY_SIDE = ("store", "language", "monitoring", "testing", "chat", "system", "department")
_PARTS = {
    "aws": "ec2 ecs eks s3 rds aurora lambda fargate dynamodb redshift sqs",
    "gcp": "gke gcs bigquery cloud_run spanner",
    "linux": "ubuntu debian fedora arch nixos centos alpine",
    "android": "pixel galaxy oneplus fairphone",
    "github": "github_actions",
    "amsterdam": "jordaan de_pijp oud-west noord",
    "barcelona": "gràcia gracia eixample poblenou raval",
    "berlin": """kreuzberg neukölln mitte friedrichshain prenzlauer_berg charlottenburg wedding
        schöneberg moabit pankow spandau""",
    "boston": "back_bay dorchester jamaica_plain beacon_hill",
    "brooklyn": "williamsburg bushwick park_slope greenpoint",
    "buenos_aires": "recoleta san_telmo",
    "chicago": "wicker_park logan_square lincoln_park hyde_park",
    "dublin": "rathmines ranelagh stoneybatter",
    "edinburgh": "leith stockbridge morningside",
    "hamburg": "altona eimsbüttel ottensen",
    "istanbul": "kadıköy kadikoy beşiktaş beyoğlu",
    "lisbon": "alfama belém graça chiado bairro_alto alcântara arroios",
    "london": """hackney camden brixton islington shoreditch peckham clapham chelsea kensington
        greenwich wimbledon soho hampstead walthamstow ealing fulham battersea notting_hill""",
    "los_angeles": "hollywood silver_lake echo_park koreatown",
    "madrid": "malasaña lavapiés chamberí chueca",
    "manhattan": "harlem tribeca soho chelsea east_village upper_west_side upper_east_side",
    "melbourne": "fitzroy st_kilda brunswick",
    "mexico_city": "condesa coyoacán polanco roma_norte",
    "montreal": "plateau mile_end",
    "mumbai": "bandra andheri colaba",
    "munich": "schwabing maxvorstadt sendling",
    "new_york": """manhattan brooklyn queens bronx staten_island harlem astoria williamsburg
        bushwick park_slope greenpoint tribeca nyc""",
    "nyc": "manhattan brooklyn queens bronx staten_island harlem astoria williamsburg",
    "oslo": "grünerløkka frogner",
    "paris": "montmartre marais le_marais belleville montparnasse",
    "rio_de_janeiro": "copacabana ipanema botafogo leblon",
    "rome": "trastevere testaccio",
    "san_francisco": "mission soma castro noe_valley",
    "seattle": "ballard capitol_hill",
    "seoul": "gangnam itaewon hongdae",
    "stockholm": "södermalm östermalm vasastan",
    "sydney": "bondi newtown manly surry_hills",
    "são_paulo": "pinheiros vila_madalena moema",
    "tokyo": "shibuya shinjuku setagaya meguro nakano asakusa",
    "toronto": "etobicoke north_york leslieville parkdale",
}


def _name(entry: str) -> tuple[str, ...]:
    return terms(split_words(entry, 0, len(entry)))


_SORT_OF = {_name(name): sort for sort, names in _SORTS.items() for name in names.split()}
_WITHIN = {(_name(part), _name(whole)) for whole, parts in _PARTS.items() for part in parts.split()}


def sort_of(name: tuple[str, ...]) -> str:
    """The sort of product that these terms name, or an empty string."""
    return _SORT_OF.get(name[:2]) or _SORT_OF.get(name[:1]) or _SORT_OF.get(name[-1:], "")


def same_sort(one: tuple[str, ...], other: tuple[str, ...]) -> bool | None:
    """None unless both are well known."""
    sorts = sort_of(one), sort_of(other)
    return sorts[0] == sorts[1] if all(sorts) else None


def is_nested(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one is a part of the other: a district of a city, a product of a provider."""
    return (one, other) in _WITHIN or (other, one) in _WITHIN


def differ_in_role(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one is what a program is made of, and the other a product of some other sort."""
    sorts = {sort_of(one), sort_of(other)}
    return all(sorts) and bool(sorts & _MATERIALS) and bool(sorts - _MATERIALS)


def is_exclusive(name: tuple[str, ...]) -> bool:
    """Whether this is a product of a sort that one seldom uses two of."""
    return sort_of(name) not in ("", *_SIDE_BY_SIDE)
