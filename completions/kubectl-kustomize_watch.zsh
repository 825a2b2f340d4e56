#compdef kubectl-kustomize_watch

autoload -U is-at-least

_kubectl-kustomize_watch() {
    typeset -A opt_args
    typeset -a _arguments_options
    local ret=1

    if is-at-least 5.2; then
        _arguments_options=(-s -S -C)
    else
        _arguments_options=(-s -C)
    fi

    local context curcontext="$curcontext" state line
    _arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
'-V[Print version]' \
'--version[Print version]' \
":: :_kubectl-kustomize_watch_commands" \
"*::: :->kubectl-kustomize-watch" \
&& ret=0
    case $state in
    (kubectl-kustomize-watch)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:kubectl-kustomize_watch-command-$line[1]:"
        case $line[1] in
            (watch)
_arguments "${_arguments_options[@]}" : \
'-o+[With json, one event a line]:FORMAT:(text json)' \
'--output=[With json, one event a line]:FORMAT:(text json)' \
'--poll=[Look at the files this often, instead of waiting for events]::INTERVAL:_default' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--prune=[Delete the objects that we created and that are no longer rendered \[default\: spec.prune\]]::BOOL:(true false)' \
'--wait=[Wait for the rollouts; a watch shows them and does not wait \[default\: spec.wait\]]::BOOL:(true false)' \
'--timeout=[How long a rollout may take \[default\: as in Flux, or 5m with no spec\]]:DURATION:_default' \
'--field-manager=[The manager that owns the applied fields]:NAME:_default' \
'--inventory=[Know the objects by this name, and not by the repository and folder]:NAME:_default' \
'--inventory-namespace=[Where the inventory is kept \[default\: where most of the objects go\]]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-v[List the unchanged objects too]' \
'--verbose[List the unchanged objects too]' \
'-y[Agree to a cluster that is not local, and to pruning over a third of the objects]' \
'--yes[Agree to a cluster that is not local, and to pruning over a third of the objects]' \
'--logs[Show the logs of the Pods]' \
'--mend-drift[Apply an object again as soon as somebody else has changed or deleted it]' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--force[Delete and create again an object whose immutable field has changed]' \
'--force-conflicts[Take over the fields that another manager owns]' \
'--suspend[Hold the Flux Kustomization that owns the objects, so that it does not undo the changes]' \
'(--prune --inventory --inventory-namespace)--no-inventory[Keep no inventory, and so never prune]' \
'--delete-protected[Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted]' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
'*::more_folders -- More folders, each with an inventory of its own:_files -/' \
&& ret=0
;;
(apply)
_arguments "${_arguments_options[@]}" : \
'-o+[With json, one event a line]:FORMAT:(text json)' \
'--output=[With json, one event a line]:FORMAT:(text json)' \
'--dry-run=[Let the server judge everything, and change nothing]::STRATEGY:(server none)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--prune=[Delete the objects that we created and that are no longer rendered \[default\: spec.prune\]]::BOOL:(true false)' \
'--wait=[Wait for the rollouts; a watch shows them and does not wait \[default\: spec.wait\]]::BOOL:(true false)' \
'--timeout=[How long a rollout may take \[default\: as in Flux, or 5m with no spec\]]:DURATION:_default' \
'--field-manager=[The manager that owns the applied fields]:NAME:_default' \
'--inventory=[Know the objects by this name, and not by the repository and folder]:NAME:_default' \
'--inventory-namespace=[Where the inventory is kept \[default\: where most of the objects go\]]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-v[List the unchanged objects too]' \
'--verbose[List the unchanged objects too]' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--force[Delete and create again an object whose immutable field has changed]' \
'--force-conflicts[Take over the fields that another manager owns]' \
'--suspend[Hold the Flux Kustomization that owns the objects, so that it does not undo the changes]' \
'(--prune --inventory --inventory-namespace)--no-inventory[Keep no inventory, and so never prune]' \
'--delete-protected[Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted]' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(build)
_arguments "${_arguments_options[@]}" : \
'-o+[yaml, json, or a folder to write a file for each object in]:yaml|json|FOLDER:_default' \
'--output=[yaml, json, or a folder to write a file for each object in]:yaml|json|FOLDER:_default' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'--kube-version=[The version of Kubernetes that charts are told \[default\: the cluster'\''s if diff asks one, or helm'\''s\]]:VERSION:_default' \
'*--api-versions=[More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND]:LIST:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'--keep-going[Print what did render although a Kustomization has failed; the exit status is still 1]' \
'--owner-labels[Add the labels by which Flux names the Kustomization of each object]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--disable-compression[Ask for responses that are not compressed]' \
'--charts[Also render the chart of each HelmRelease, with helm]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(diff)
_arguments "${_arguments_options[@]}" : \
'(--kubeconfig --context -n --namespace --as --as-group --request-timeout --as-uid --cluster --user -s --server --token --certificate-authority --client-certificate --client-key --tls-server-name --insecure-skip-tls-verify --disable-compression --cache-dir --inventory --inventory-namespace --delete-protected --image --images-file --target-namespace --kustomization-file --kustomization --no-flux --substitute-from --enable-exec --enable-helm --field-manager --force --force-conflicts --no-inventory --prune --roll-unhashed --substitute-secrets --suspend --timeout --wait --overlay)--base=[Compare every cluster under DIR with this Git revision, and ask no cluster; a branch stands for its merge base]:REV:_default' \
'-o+[With json, one event a line; with markdown and --base, a comment for a pull request]:FORMAT:(text json markdown)' \
'--output=[With json, one event a line; with markdown and --base, a comment for a pull request]:FORMAT:(text json markdown)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'--kube-version=[The version of Kubernetes that charts are told \[default\: the cluster'\''s if diff asks one, or helm'\''s\]]:VERSION:_default' \
'*--api-versions=[More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND]:LIST:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--prune=[Delete the objects that we created and that are no longer rendered \[default\: spec.prune\]]::BOOL:(true false)' \
'--wait=[Wait for the rollouts; a watch shows them and does not wait \[default\: spec.wait\]]::BOOL:(true false)' \
'--timeout=[How long a rollout may take \[default\: as in Flux, or 5m with no spec\]]:DURATION:_default' \
'--field-manager=[The manager that owns the applied fields]:NAME:_default' \
'--inventory=[Know the objects by this name, and not by the repository and folder]:NAME:_default' \
'--inventory-namespace=[Where the inventory is kept \[default\: where most of the objects go\]]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--force[Delete and create again an object whose immutable field has changed]' \
'--force-conflicts[Take over the fields that another manager owns]' \
'--suspend[Hold the Flux Kustomization that owns the objects, so that it does not undo the changes]' \
'(--prune --inventory --inventory-namespace)--no-inventory[Keep no inventory, and so never prune]' \
'--delete-protected[Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted]' \
'--disable-compression[Ask for responses that are not compressed]' \
'--charts[Also render the chart of each HelmRelease, with helm]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(vars)
_arguments "${_arguments_options[@]}" : \
'-o+[A table, or a JSON list]:FORMAT:(text json)' \
'--output=[A table, or a JSON list]:FORMAT:(text json)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(check)
_arguments "${_arguments_options[@]}" : \
'-o+[With json, one event a line; with github, annotations for a pull request]:FORMAT:(text json github)' \
'--output=[With json, one event a line; with github, annotations for a pull request]:FORMAT:(text json github)' \
'*--allow=[Do not report the errors and warnings that have these codes]:CODE:(other invalid-yaml missing-file merge-conflict duplicate-object build-failed not-cached unmatched-patch unmatched-image unused-flag unlisted-manifest shared-object unused-var lenient-kustomization dangling-reference invalid-spec unknown-field unhonoured-field unclear-kustomization missing-path invalid-source other-source suspended-parent misplaced-root assumed-cluster source-top left-out-of-source ignored-link missing-dependency circular-dependency owned-twice no-namespace unset-variable missing-variables invalid-variables variables-differ substitution-failed not-substituted altered-value stale-config outdated-fix secret-in-annotation decryption-failed still-encrypted partial-render chart-unavailable chart-failed missing-values unbumped-chart plain-secret only-in-cluster not-exportable unexported-reference unreachable refused conflict immutable-field autoscaled server-warning not-checked not-pruned recreation other-run failed-pod)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'--kube-version=[The version of Kubernetes that charts are told \[default\: the cluster'\''s if diff asks one, or helm'\''s\]]:VERSION:_default' \
'*--api-versions=[More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND]:LIST:_default' \
'--fix[Write patches that make Flux restart workloads when a variable of their configuration changes]' \
'(-o --output)--dry-run[Print the fix as a diff for git apply, and change nothing]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--charts[Also render the chart of each HelmRelease, with helm]' \
'-h[Print help]' \
'--help[Print help]' \
'::path -- A repository, a cluster'\''s folder, or a part of a cluster:_files -/' \
&& ret=0
;;
(blame)
_arguments "${_arguments_options[@]}" : \
'--field=[Show each step that set or removed this field, such as spec.template.spec.containers\[name=web\].image]:PATH:_default' \
'-n+[The object'\''s namespace]:NAMESPACE:_default' \
'--namespace=[The object'\''s namespace]:NAMESPACE:_default' \
'-o+[With json, one event a line]:FORMAT:(text json)' \
'--output=[With json, one event a line]:FORMAT:(text json)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'--kube-version=[The version of Kubernetes that charts are told \[default\: the cluster'\''s if diff asks one, or helm'\''s\]]:VERSION:_default' \
'*--api-versions=[More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND]:LIST:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--charts[Also render the chart of each HelmRelease, with helm]' \
'-h[Print help]' \
'--help[Print help]' \
':object -- The object; its name may lack the prefix and the suffix:_default' \
'::path -- A repository, a cluster'\''s folder, or any folder that renders the object \[default\: .\]:_files -/' \
&& ret=0
;;
(export)
_arguments "${_arguments_options[@]}" : \
'-o+[A folder that is new, empty, or an earlier export]:FOLDER:_files -/' \
'--output=[A folder that is new, empty, or an earlier export]:FOLDER:_files -/' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--path-prefix=[Where FOLDER will be in the source \[default\: its top\]]:PATH:_default' \
'--source-ref=[The Flux source that will serve the export \[default\: that of the first Kustomization\]]:KIND/[NS/]NAME:_default' \
'*--allow=[Do not report the warnings that have these codes; plain-secret exports Secrets that are not encrypted]:CODE:(other invalid-yaml missing-file merge-conflict duplicate-object build-failed not-cached unmatched-patch unmatched-image unused-flag unlisted-manifest shared-object unused-var lenient-kustomization dangling-reference invalid-spec unknown-field unhonoured-field unclear-kustomization missing-path invalid-source other-source suspended-parent misplaced-root assumed-cluster source-top left-out-of-source ignored-link missing-dependency circular-dependency owned-twice no-namespace unset-variable missing-variables invalid-variables variables-differ substitution-failed not-substituted altered-value stale-config outdated-fix secret-in-annotation decryption-failed still-encrypted partial-render chart-unavailable chart-failed missing-values unbumped-chart plain-secret only-in-cluster not-exportable unexported-reference unreachable refused conflict immutable-field autoscaled server-warning not-checked not-pruned recreation other-run failed-pod)' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'-h[Print help]' \
'--help[Print help]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(status)
_arguments "${_arguments_options[@]}" : \
'-o+[With json, one event a line]:FORMAT:(text json)' \
'--output=[With json, one event a line]:FORMAT:(text json)' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
&& ret=0
;;
(delete)
_arguments "${_arguments_options[@]}" : \
'-o+[With json, one event a line]:FORMAT:(text json)' \
'--output=[With json, one event a line]:FORMAT:(text json)' \
'--dry-run=[Let the server judge everything, and change nothing]::STRATEGY:(server none)' \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--inventory=[Know the objects by this name, and not by the repository and folder]:NAME:_default' \
'--inventory-namespace=[Where the inventory is kept \[default\: where most of the objects go\]]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-y[Do not ask]' \
'--yes[Do not ask]' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--delete-protected[Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted]' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(release)
_arguments "${_arguments_options[@]}" : \
'*--local-sources=[Folders that stand for Flux sources in other repositories]:KIND/NS/NAME=DIR:_default' \
'--kustomization-file=[Use the Flux Kustomization in this file, as it is written]:FILE:_files' \
'--kustomization=[Pick one of several; @PATH names a file or folder that it comes through]:[NS/]NAME[@PATH]:_default' \
'*--substitute-from=[Read variables from configmap/NAME or secret/NAME in the cluster]:KIND/NAME:_default' \
'--source-root=[The top of Flux'\''s source \[default\: DIR less spec.path, or the Git root\]]:DIR:_files -/' \
'*--set=[Define a variable, over all other sources]:NAME=VALUE:_default' \
'*--env-file=[Read variables from lines of NAME=VALUE]:FILE:_files' \
'*--vars-file=[Read variables from a ConfigMap or Secret manifest, in place of the one of its name]:FILE:_files' \
'*--build-metadata=[Add these, in place of the kustomization'\''s buildMetadata]:LIST:(originAnnotations transformerAnnotations managedByLabel)' \
'--duplicates=[What to do with an object that is defined twice]:HOW:(error identical skip)' \
'--load-restrictor=[Which files a kustomization may read \[default\: its own, or all of a Flux source\]]:RULE:(LoadRestrictionsRootOnly LoadRestrictionsNone)' \
'--helm-command=[The helm program]:PROGRAM:_default' \
'*--image=[Use REF in each container whose image is NAME]:NAME=REF:_default' \
'*--images-file=[Read lines of NAME=REF from a file, such as one that your build writes]:FILE:_files' \
'--target-namespace=[Put all objects in this namespace, as a copy with an inventory of its own]:NAMESPACE:_default' \
'--inventory=[Know the objects by this name, and not by the repository and folder]:NAME:_default' \
'--inventory-namespace=[Where the inventory is kept \[default\: where most of the objects go\]]:NAMESPACE:_default' \
'--kubeconfig=[The kubeconfig file \[default\: \$KUBECONFIG, or ~/.kube/config\]]:FILE:_files' \
'--context=[The kubeconfig'\''s context]:NAME:_default' \
'-n+[The namespace of the objects that have none]:NAMESPACE:_default' \
'--namespace=[The namespace of the objects that have none]:NAMESPACE:_default' \
'--as=[The user to act as]:USER:_default' \
'*--as-group=[A group to act as]:GROUP:_default' \
'--request-timeout=[How long one request may take; 0 is for ever \[default\: 30s\]]:DURATION:_default' \
'--as-uid=[The uid to act as]:UID:_default' \
'--cluster=[The kubeconfig'\''s cluster]:NAME:_default' \
'--user=[The kubeconfig'\''s user]:NAME:_default' \
'-s+[The address of the API server]:URL:_default' \
'--server=[The address of the API server]:URL:_default' \
'--token=[A bearer token]:TOKEN:_default' \
'--certificate-authority=[The certificate of the server'\''s authority]:FILE:_files' \
'--client-certificate=[The client'\''s certificate]:FILE:_files' \
'--client-key=[The client'\''s key]:FILE:_files' \
'--tls-server-name=[The name to expect in the server'\''s certificate]:NAME:_default' \
'--insecure-skip-tls-verify=[Accept any certificate]::BOOL:(true false)' \
'--cache-dir=[kubectl'\''s cache of discovery, which is not used here]:CACHE_DIR:_files' \
'-r[Also take the Flux Kustomizations among the objects, and theirs]' \
'--recursive[Also take the Flux Kustomizations among the objects, and theirs]' \
'(--kustomization-file --kustomization)--no-flux[Use no Flux Kustomization]' \
'--offline[Take variables from the repository and remote bases from the cache]' \
'--allow-unset[Take a variable that is not set as empty, as Flux did before 2.9]' \
'--substitute-secrets[Also substitute inside the content of a secretGenerator, which Flux cannot]' \
'--overlay[Run the Flux spec on top of the folder'\''s kustomization, and not inside it]' \
'--enable-helm[Render helmCharts with helm]' \
'--enable-exec[Run exec KRM functions]' \
'--enable-alpha-plugins[kustomize asks for this beside --enable-exec, so scripts have it]' \
'--decrypt[Decrypt with sops even when no Flux spec asks for it]' \
'(--decrypt)--no-decrypt[Never run sops, and put placeholders for encrypted values and for variables that only the cluster has]' \
'--no-rehash[Keep the suffixes from before substitution, as Flux does]' \
'--roll-unhashed[Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name]' \
'--warnings-as-errors[Fail if the render has any warning]' \
'--delete-protected[Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted]' \
'--disable-compression[Ask for responses that are not compressed]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::path -- The folder to render; where a command takes it, - reads rendered objects from standard input \[default\: .\]:_files -/' \
&& ret=0
;;
(completion)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
':shell:(bash elvish fish powershell zsh)' \
&& ret=0
;;
(link)
_arguments "${_arguments_options[@]}" : \
'--bin-dir=[A folder on the PATH for kubectl'\''s completion helper \[default\: where the plugin is found\]]:DIR:_files -/' \
'--flux-dir=[Flux'\''s folder of plugins \[default\: \$FLUXCD_PLUGINS, or ~/.fluxcd/plugins\]]:DIR:_files -/' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
":: :_kubectl-kustomize_watch__subcmd__help_commands" \
"*::: :->help" \
&& ret=0

    case $state in
    (help)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:kubectl-kustomize_watch-help-command-$line[1]:"
        case $line[1] in
            (watch)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(apply)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(build)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(diff)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(vars)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(check)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(blame)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(export)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(status)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(delete)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(release)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(completion)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(link)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
        esac
    ;;
esac
;;
        esac
    ;;
esac
}

(( $+functions[_kubectl-kustomize_watch_commands] )) ||
_kubectl-kustomize_watch_commands() {
    local commands; commands=(
'watch:Apply, and again whenever a file or a variable changes (the default)' \
'apply:Apply once' \
'build:Print the objects' \
'diff:Show what apply would change, or what has changed since --base; exits with 1 if anything, and 2 on failure' \
'vars:List each variable with its value, its source and the objects that use it' \
'check:Render every cluster under a folder with no cluster and no keys; exits with 1 if Flux would fail' \
'blame:Print an object with the file and line that each value comes from' \
'export:Write rendered manifests that Flux can be pointed at, with no secret in the clear' \
'status:List what has been applied to a cluster, with its health, and the holds' \
'delete:Delete what was created, and undo what was patched' \
'release:Hand a suspended Kustomization back to Flux' \
'completion:Print the completion script for a shell' \
'link:Link this program as a Flux plugin, and as kubectl'\''s completion helper' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'kubectl-kustomize_watch commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__apply_commands] )) ||
_kubectl-kustomize_watch__subcmd__apply_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch apply commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__blame_commands] )) ||
_kubectl-kustomize_watch__subcmd__blame_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch blame commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__build_commands] )) ||
_kubectl-kustomize_watch__subcmd__build_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch build commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__check_commands] )) ||
_kubectl-kustomize_watch__subcmd__check_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch check commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__completion_commands] )) ||
_kubectl-kustomize_watch__subcmd__completion_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch completion commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__delete_commands] )) ||
_kubectl-kustomize_watch__subcmd__delete_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch delete commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__diff_commands] )) ||
_kubectl-kustomize_watch__subcmd__diff_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch diff commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__export_commands] )) ||
_kubectl-kustomize_watch__subcmd__export_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch export commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help_commands] )) ||
_kubectl-kustomize_watch__subcmd__help_commands() {
    local commands; commands=(
'watch:Apply, and again whenever a file or a variable changes (the default)' \
'apply:Apply once' \
'build:Print the objects' \
'diff:Show what apply would change, or what has changed since --base; exits with 1 if anything, and 2 on failure' \
'vars:List each variable with its value, its source and the objects that use it' \
'check:Render every cluster under a folder with no cluster and no keys; exits with 1 if Flux would fail' \
'blame:Print an object with the file and line that each value comes from' \
'export:Write rendered manifests that Flux can be pointed at, with no secret in the clear' \
'status:List what has been applied to a cluster, with its health, and the holds' \
'delete:Delete what was created, and undo what was patched' \
'release:Hand a suspended Kustomization back to Flux' \
'completion:Print the completion script for a shell' \
'link:Link this program as a Flux plugin, and as kubectl'\''s completion helper' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'kubectl-kustomize_watch help commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__apply_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__apply_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help apply commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__blame_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__blame_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help blame commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__build_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__build_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help build commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__check_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__check_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help check commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__completion_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__completion_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help completion commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__delete_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__delete_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help delete commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__diff_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__diff_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help diff commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__export_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__export_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help export commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__help_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__help_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help help commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__link_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__link_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help link commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__release_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__release_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help release commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__status_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__status_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help status commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__vars_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__vars_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help vars commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__help__subcmd__watch_commands] )) ||
_kubectl-kustomize_watch__subcmd__help__subcmd__watch_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch help watch commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__link_commands] )) ||
_kubectl-kustomize_watch__subcmd__link_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch link commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__release_commands] )) ||
_kubectl-kustomize_watch__subcmd__release_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch release commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__status_commands] )) ||
_kubectl-kustomize_watch__subcmd__status_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch status commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__vars_commands] )) ||
_kubectl-kustomize_watch__subcmd__vars_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch vars commands' commands "$@"
}
(( $+functions[_kubectl-kustomize_watch__subcmd__watch_commands] )) ||
_kubectl-kustomize_watch__subcmd__watch_commands() {
    local commands; commands=()
    _describe -t commands 'kubectl-kustomize_watch watch commands' commands "$@"
}

if [ "$funcstack[1]" = "_kubectl-kustomize_watch" ]; then
    _kubectl-kustomize_watch "$@"
else
    compdef _kubectl-kustomize_watch kubectl-kustomize_watch
fi
