from cafa_site.cli import main

main(prog_name="cafa")
