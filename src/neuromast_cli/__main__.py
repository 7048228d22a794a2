from neuromast_cli.main import main

main()
