from recollect_api.cli.main import main

main()
